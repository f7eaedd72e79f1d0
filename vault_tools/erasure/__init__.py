"""Erasure: what to take, taking it from every layer, and the receipt."""
