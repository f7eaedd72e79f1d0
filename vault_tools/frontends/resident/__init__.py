"""The resident process, and the client that commands reach it through."""
