"""Text with no knowledge of the vault: decoding, words, dates and display."""
