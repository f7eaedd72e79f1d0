"""The Markdown files of a vault: parsing, composing and editing them."""
