"""Commands that only a JSON task can call."""
