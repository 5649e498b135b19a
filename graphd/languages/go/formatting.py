"""The values that `fmt`, `log` and `testing` print by way of their `Error` or `String` method."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, Import, InstanceOf, Member
from graphd.facts.names import words
from graphd.languages.go.names import pointee
from graphd.languages.go.state import Context, Scope
from graphd.languages.go.vocabulary import NAMED

_STEMS: Final = {
    **dict.fromkeys(("Print", "Sprint", "Error", "Fatal", "Panic", "Log", "Skip"), 0),
    **dict.fromkeys(("Fprint", "Append"), 1),
}
"""With how many arguments come before those that are printed."""
PRINTERS: Final = {stem + ending: skipped for stem, skipped in _STEMS.items() for ending in ("", "f", "ln")}
_PACKAGES: Final = frozenset(Import(prefix + name) for name in ("fmt", "log") for prefix in ("", NAMED))
_TYPES: Final = words(b"B F Logger T TB")
_OWNERS: Final = frozenset(Import(prefix + name) for name in ("testing", "log") for prefix in ("", NAMED))
_VERB: Final = re.compile(rb"%([-+# \d.*\[\]]*+)([a-zA-Z%])")
_INDEX_OR_STAR: Final = re.compile(rb"\[(\d{1,4})\]|\*")


def use_printed(context: Context, callee: Member, nodes: list[Node], values: list[Expr], scope: Scope) -> None:
    """`callee` is named like one of PRINTERS."""
    if not (callee.base in _PACKAGES or _is_a_logger(callee.base)):
        return
    first = PRINTERS[callee.name]
    if not callee.name.endswith("f"):
        printed = [(position, "%v") for position in range(first, len(nodes))]
    elif first < len(nodes) and nodes[first].type.endswith("string_literal"):
        printed = [(first + 1 + offset, verb) for offset, verb in _verbs(context.bytes_of(nodes[first]))]
    else:
        return
    for position, verb in printed:
        if first <= position < len(nodes) and values[position] is not None and values[position] is not NOTHING:
            context.imply(verb, values[position], scope, nodes[position])


def _is_a_logger(value: Expr) -> bool:
    """Whether it is declared as a `*testing.T`, a `*log.Logger` or the like."""
    instance = pointee(value)
    named = instance.type if isinstance(instance, InstanceOf) else None
    return isinstance(named, Member) and named.name in _TYPES and named.base in _OWNERS


def _verbs(text: bytes) -> Iterator[tuple[int, str]]:
    """For each verb that takes any value, its operand's position and what it asks of it."""
    position = 0
    for flags, letter in _VERB.findall(text):
        for index in _INDEX_OR_STAR.findall(flags):
            position = int(index) - 1 if index else position + 1
        if letter in b"%Tp":
            position += letter != b"%"
            continue
        yield position, "%#v" if letter == b"v" and b"#" in flags else "%v" if letter in b"vswqxX" else "%d"
        position += 1
