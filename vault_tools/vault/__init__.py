"""The files, their formats, who may see them, and the one writer."""
