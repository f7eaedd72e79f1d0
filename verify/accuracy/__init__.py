"""How often the rules are right, on labelled sets."""
