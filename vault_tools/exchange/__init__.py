"""Moves memory in and out of the vault: imports, encrypted packs and sync."""
