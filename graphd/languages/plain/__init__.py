"""What the graph needs in order to treat a file that is no code as it does any other."""
