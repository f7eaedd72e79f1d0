"""Sync with a Git remote."""
