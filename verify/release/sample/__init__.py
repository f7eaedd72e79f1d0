"""What users store with this format, kept so that later releases can prove that they open it."""
