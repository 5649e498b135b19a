"""The command line, MCP, hooks and the language server. All are clients of the daemon."""
