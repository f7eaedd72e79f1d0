"""The speed of the hooks that run on every tool call."""
