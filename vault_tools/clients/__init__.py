"""Sets up the runtime and the coding clients. `python3 install` imports this before any library exists."""
