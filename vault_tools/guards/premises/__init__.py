"""Premise checks: their syntax, and testing them against a project."""
