format: 1

# ask: the client's permission prompt is your yes.
# strict: only a yes at your own terminal, or in an MCP dialog, changes guidance.
review: ask

# Personal data to mask in imported and collected text: email, phone. Secrets are always masked.
mask: []
