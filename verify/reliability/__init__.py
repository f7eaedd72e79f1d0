"""Kills, full disks, long runs and oversized input."""
