"""How frameworks read a file, in terms that are the same for every language.

A language's `notation.py` gives its nodes their `shapes`. On those, `terms` offers calls, arguments and locals, and
`texts` the strings that they make. A framework's `Recogniser` goes through a `Reading` and records wires.
"""
