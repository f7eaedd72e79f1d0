"""Advice about entries: conflicts between them, and premises that no longer hold."""
