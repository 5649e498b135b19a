"""How Rust resolves names, members and calls."""

from graphd import strategies
from graphd.languages.rust import lookups, tree
from graphd.languages.rust.operator_traits import OPERATIONS
from graphd.languages.rust.rules import RULES

SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="std", interfaces_are_bounds=True, delegating_methods=("deref", "deref_mut")
    ),
    names=lookups.Names(),
    wildcards=strategies.EqualWildcards(tree.enclosing),
    member_order=strategies.Linearised(),
    member_access=(strategies.Delegation("__target", on_instances_alone=True),),
    extensions=strategies.Traits(),
    overloads=strategies.FirstFit(),
    dispatch=strategies.ThroughInterfaces(),
    types=strategies.StaticTypes(),
    lookups={"field": lookups.field_in_braces},
    operations=OPERATIONS,
    rules=RULES,
)
