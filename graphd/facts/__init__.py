"""What a language says of one file, and what it tells the graph of its rules."""
