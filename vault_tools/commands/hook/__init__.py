"""The `hook` commands: what a client's model is told at a start, with a prompt, and around a tool call."""
