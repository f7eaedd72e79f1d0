"""`memory hook EVENT`: a client's JSON in, context or a denial out."""
