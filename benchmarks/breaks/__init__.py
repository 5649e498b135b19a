"""Measures the `broken` list of `detect_changes`: against each language's own checker, and on real commits."""
