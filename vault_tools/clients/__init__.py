"""Sets up the runtime and the coding clients.

`python3 install` imports this package before any library exists, so it imports none at the top of a module.
"""
