"""Many processes use several vaults for a long time, and are checked against a model of what they hold."""
