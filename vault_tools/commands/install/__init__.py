"""`memory install`: set up the vault, a model and the coding clients."""
