"""Names in strings, and in files that are no code: what a text search finds and no edge accounts for.

`hits` finds a name in one file, `addresses` says whether a path in front of it leads to a symbol, `surroundings` what
it is the value of, and `listing` ranks them for an answer. `accessors` finds a getter by its property's name.
"""
