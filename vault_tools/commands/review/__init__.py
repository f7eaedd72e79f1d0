"""The `review` commands: decide on candidates, take a decision back, and see what went in directly."""
