"""Measures conflict verdicts against labelled pairs."""
