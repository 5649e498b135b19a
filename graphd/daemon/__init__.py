"""The socket, the wait loop and the wiring."""
