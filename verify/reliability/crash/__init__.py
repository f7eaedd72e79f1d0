"""Kills every kind of write in its middle, or lets the disk fail under it, and checks what is left."""
