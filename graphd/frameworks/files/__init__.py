"""Files that code reads, imports or embeds, and those that a test runner brings in."""
