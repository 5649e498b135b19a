"""graphd beside other code graph tools, on the same tree."""
