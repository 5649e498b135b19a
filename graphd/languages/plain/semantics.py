"""A file that is no code has no names, so the choice of strategies is of no consequence."""

from graphd import strategies

SEMANTICS = strategies.Semantics(
    names=strategies.Lexical(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.Linearised(),
    overloads=strategies.FirstFit(),
    dispatch=strategies.VirtualMethods(),
    types=strategies.DynamicTypes(),
)
