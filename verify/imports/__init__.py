"""The import benchmark."""
