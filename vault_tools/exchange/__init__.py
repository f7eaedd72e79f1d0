"""Memory that comes in from outside, or is passed on."""
