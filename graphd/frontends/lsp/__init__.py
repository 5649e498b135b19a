"""The language server: a client of the daemon that adds to what a language's own server does."""
