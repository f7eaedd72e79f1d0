"""Finds and masks secrets, and seals restricted entries."""
