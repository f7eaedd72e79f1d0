"""The benchmark of erasure."""
