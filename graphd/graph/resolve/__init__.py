"""Name resolution and type evaluation, shared by every language.

The modules here call one another in a ring, as names, members and types rest on one another, so they import
each other whole.
"""
