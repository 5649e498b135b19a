"""How fast graphd is, against tree-sitter and git on the same machine."""
