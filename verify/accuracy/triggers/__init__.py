"""Measures which lessons the tool hooks bring."""
