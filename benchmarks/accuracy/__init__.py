"""Scores call edges against what a language server says of each call."""
