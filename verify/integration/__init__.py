"""Runs with the real coding clients and model servers."""
