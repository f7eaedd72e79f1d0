"""The table of operations, its dispatch, and one module for each family of commands."""
