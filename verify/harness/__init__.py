"""What several of the long checks need: a temporary HOME, timing, the first release, and reports."""
