"""The values that `format!` and its like display, and that `assert_eq!` compares."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, RecordOf
from graphd.facts.names import words
from graphd.languages.kit import first_part
from graphd.languages.rust.operators import apply, may_be_ours
from graphd.languages.rust.paths import resolve_name
from graphd.languages.rust.state import TERMS, Context, Scope
from graphd.languages.rust.tokens import parse_again, split

_COMPARING: Final = words(b"assert_eq assert_ne debug_assert_eq debug_assert_ne")
_FORMAT_POSITIONS: Final = {
    **dict.fromkeys(words(b"eprint eprintln format format_args panic print println todo unimplemented unreachable"), 0),
    **dict.fromkeys(words(b"anyhow bail debug error eyre format_err info trace warn"), 0),
    **dict.fromkeys(words(b"assert debug_assert ensure log write writeln"), 1),
    **dict.fromkeys(_COMPARING, 2),
}
"""By macro, the first argument that can be its format string. Logging macros may have fields before that."""
_PLACEHOLDER: Final = re.compile(rb"\{\{|\\\\|\\u\{|\{(\w*)\s*(?::([^{}]*))?\}")
_STYLES: Final = frozenset("?xXobeEp")
"""The last letter of a specification, if it chooses another trait than `Display`."""
_NAMED: Final = ("identifier", "=")


def use_formatted(context: Context, macro: str, group: Node, value: Expr, scope: Scope) -> None:
    """`value` is what the macro's arguments gave when they were read as a tuple."""
    if macro == "dbg":
        apply(context, "{:?}", value, scope, group)
    if macro not in _FORMAT_POSITIONS:
        return
    values = value.values if isinstance(value, RecordOf) else ()
    if macro in _COMPARING and len(values) > 1 and may_be_ours(values[0]):
        context.imply("assert_eq!", values[0], scope, group)
    if context.source.find(b"{", group.start_byte + 1, group.end_byte) < 0 or not context.spells(group, b'"'):
        return
    arguments = list(split(group.children[1:-1], (",",)))
    candidates = range(_FORMAT_POSITIONS[macro], len(arguments))
    position = next((at for at in candidates if arguments[at][0].type.endswith("string_literal")), None)
    if position is None:
        return
    # A comma between angle brackets or a closure's bars splits an argument, and then positions are not known.
    by_position = values[position + 1 :] if len(values) == len(arguments) else ()
    named = {
        context.text(tokens[0]): tokens[2:]
        for tokens in arguments[position + 1 :]
        if len(tokens) > 2 and (tokens[0].type, tokens[1].type) == _NAMED
    }
    text = arguments[position][0]
    for argument, style in dict.fromkeys(_placeholders(context.bytes_of(text))):
        if isinstance(argument, int):
            shown = by_position[argument] if argument < len(by_position) else None
        else:
            shown = _value_of(context, named[argument], scope) if argument in named else _captured(argument, scope)
        apply(context, f"{{:{style}}}" if style else "{}", shown, scope, text)


def _placeholders(text: bytes) -> Iterator[tuple[int | str, str]]:
    """The argument of each, by position or by name, and its style."""
    positions = count()
    for found in _PLACEHOLDER.finditer(text):
        if found[1] is None:
            continue
        name, specification = found[1].decode(), (found[2] or b"").decode(errors="replace").rstrip()
        if ".*" in specification:  # the precision is an argument of its own
            next(positions)
        style = specification[-1:] if specification[-1:] in _STYLES else ""
        yield int(name[:9]) if name.isdigit() else name or next(positions), style


def _captured(name: str, scope: Scope) -> Expr:
    if local := scope.find(name):
        return local.value
    return resolve_name(name, scope, TERMS) if name.isupper() else None


def _value_of(context: Context, tokens: list[Node], scope: Scope) -> Expr:
    statement = first_part(parse_again(context, tokens[0], tokens[-1]))
    if statement is None or statement.has_error or any(token.type in ("token_tree", "|") for token in tokens):
        return None  # What is nested has been read once, and reading it again at each depth would multiply.
    with context.facts.uses.muted():
        return context.visit(first_part(statement), scope)
