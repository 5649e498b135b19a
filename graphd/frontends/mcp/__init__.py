"""`graphd mcp`: the queries as MCP tools."""
