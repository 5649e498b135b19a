"""How Python resolves names, members and calls."""

from graphd import strategies
from graphd.languages.python.lookups import LOOKUPS
from graphd.languages.python.rules import RULES
from graphd.languages.python.special_methods import OPERATIONS
from graphd.languages.python.vocabulary import CONSTRUCTORS

SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="builtins",
        tuple_class="tuple",
        call_member="__call__",
        index_member="__getitem__",
        constructors=CONSTRUCTORS,
    ),
    names=strategies.Lexical(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.Linearised(),
    member_access=(strategies.Descriptors("__get__"),),
    overloads=strategies.FirstFit(),
    dispatch=strategies.CooperativeSuper(),
    types=strategies.DynamicTypes(),
    lookups=LOOKUPS,
    operations=OPERATIONS,
    rules=RULES,
)
