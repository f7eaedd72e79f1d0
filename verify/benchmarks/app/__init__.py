"""How soon the full-screen app shows its first screen."""
