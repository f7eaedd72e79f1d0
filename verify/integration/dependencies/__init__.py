"""Tries the declared libraries at their oldest, and the locked ones on other platforms."""
