"""How well the hooks notice what is worth keeping, and how much fits a context pack."""
