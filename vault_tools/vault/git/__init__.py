"""The only modules that speak Git."""
