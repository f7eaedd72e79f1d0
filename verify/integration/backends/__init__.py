"""Runs the two client backends through the real clients."""
