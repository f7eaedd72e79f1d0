"""The MCP server: the rows of the table that offer themselves to it, as tools."""
