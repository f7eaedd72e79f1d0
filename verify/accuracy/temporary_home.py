"""Gives `temporary_home` to the accuracy checks."""

from verify.harness.homes import temporary_home

__all__ = ["temporary_home"]
