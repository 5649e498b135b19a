"""How Go resolves names, members and calls."""

from posixpath import dirname

from graphd import strategies
from graphd.facts.language import Declared
from graphd.languages.go import vocabulary
from graphd.languages.go.operations import OPERATIONS
from graphd.languages.go.rules import RULES


def _is_visible(method: Declared, base: Declared) -> bool:
    return vocabulary.is_exported(base.name) or dirname(method.path) == dirname(base.path)


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="builtin", call_member=vocabulary.SIGNATURE, index_member=vocabulary.ELEMENT
    ),
    names=strategies.Lexical(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.ShallowestFirst(),
    member_access=(strategies.Delegation(vocabulary.UNDERLYING),),
    extensions=strategies.OwnTypeExtensions(),
    overloads=strategies.FirstFit(),
    dispatch=strategies.ThroughEmbeddedInterfaces(_is_visible),
    types=strategies.StaticTypes(),
    operations=OPERATIONS,
    rules=RULES,
)
