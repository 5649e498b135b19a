"""What a diff breaks: the faults that the code has now, less those that it had before.

`doubted_names` and `doubted_types` work out from the changed declarations what to look at. `uses`, `operations`,
`classes` and `demands` put those `doubts` to the language's rules, in both `versions` of the graph. `deleted` finds who
depends on what is no longer there. `unresolved`, `retyped` and `mentioned` add the suspects that no rule can judge.
`ties` compares what requests and other look-ups by a string find. `files` finds who names a lost file that was no code,
and `redirected` whom a changed re-export has led elsewhere. `breakage` puts it all together.
"""
