"""Outside dependencies, whose ids are `package:NAME`.

`declared` reads what manifests ask for, `origins` traces an expression to the outside modules that it comes from, and
`users` finds the code that uses some of those. `asked` does so for ids, and `bumps` for a diff. The index holds nothing
for any of this: it all comes from the text and the uses that files have anyway.
"""
