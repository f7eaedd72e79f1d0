"""Finds preferences in what a person says, does and sets."""
