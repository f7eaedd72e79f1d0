"""Language models: a chat server or a coding client, behind one protocol."""
