"""The picture of `memory review` in the README."""
