"""Calls of macros. None is expanded."""

import re
from typing import Final

from tree_sitter import Node, Range

from graphd.facts.expressions import Expr, InstanceOf, RecordOf, member_of
from graphd.languages.kit import Table, child, has_token
from graphd.languages.rust.formatting import use_formatted
from graphd.languages.rust.paths import last_name, last_segment, record, resolve_name, resolve_path
from graphd.languages.rust.state import MACROS, TERMS, Context, Scope, with_frame
from graphd.languages.rust.templates import result_of
from graphd.languages.rust.tokens import (
    MATCH_ENDING,
    MAX_MACRO_DEPTH,
    NOT_CODE,
    STANDARD_MACROS,
    overwrite,
    parse_again,
    read_group,
    use_macro,
)
from graphd.languages.rust.values import PRIMITIVES, UNIT, standard

_RESULTS: Final[dict[str, Expr]] = {
    "format": standard("String"),
    **dict.fromkeys(("write", "writeln"), standard("Result", UNIT)),
    **dict.fromkeys(("matches", "cfg"), PRIMITIVES["bool"]),
    **dict.fromkeys(("concat", "env", "include_str", "stringify"), PRIMITIVES["str"]),
}
_CAPTURED_CONSTANT: Final = re.compile(rb"\{(?<!\{\{)([A-Z][A-Z\d_]*)[:}]")

reads = Table()


def macro_name(context: Context, invocation: Node) -> str:
    return last_name(context, child(invocation, "macro"))


def macro_arguments(invocation: Node) -> Node | None:
    return next((part for part in invocation.named_children if part.type == "token_tree"), None)


def use_invoked_macro(context: Context, invocation: Node, scope: Scope) -> Expr:
    path = child(invocation, "macro")
    name = last_segment(path)
    return None if name is None else use_macro(context, name, resolve_path(context, path, scope, MACROS), scope)


@reads("macro_invocation")
def _invocation(context: Context, node: Node, scope: Scope) -> Expr:
    name, macro, group = macro_name(context, node), use_invoked_macro(context, node, scope), macro_arguments(node)
    if group is None or name in NOT_CODE:
        return _RESULTS.get(name)
    _read_captured_constants(context, group, scope)
    if name.endswith("matches") and _read_as_a_match(context, node, group, scope):
        return _RESULTS.get(name)
    inner = scope if name in STANDARD_MACROS else with_frame(scope, is_opaque=True)
    value = read_group(context, group, inner, context.expected(node) if name == "vec" else None)
    use_formatted(context, name, group, value, scope)
    if name == "vec":
        return standard("Vec", *(value.arguments if isinstance(value, InstanceOf) else (None,)))
    if name in ("try", "ready"):
        return member_of(value, "__output", TERMS)
    if name in ("dbg", "pin"):
        return value
    if isinstance(value, RecordOf) and value.values and has_token(group, ","):
        value = value.values[0]  # Several arguments were read as a tuple.
    return _RESULTS.get(name) or result_of(context, macro, value)


def _read_captured_constants(context: Context, group: Node, scope: Scope) -> None:
    """Record the constants that a format string names, as in `"at most {LIMIT}"`."""
    if not _CAPTURED_CONSTANT.search(context.source, group.start_byte, group.end_byte):
        return
    for literal in (token for token in group.named_children if token.type.endswith("string_literal")):
        for found in _CAPTURED_CONSTANT.finditer(context.source, literal.start_byte, literal.end_byte):
            name = found[1].decode()
            record(
                context, name, resolve_name(name, scope, TERMS), scope, _name_inside(context, literal, *found.span(1))
            )


def _name_inside(context: Context, literal: Node, start: int, end: int) -> Node:
    """A node for a name within a string, which the grammar keeps whole."""
    row = literal.start_point.row + context.source.count(b"\n", literal.start_byte, start)
    column = start - context.source.rfind(b"\n", 0, start) - 1
    context.state.parser.included_ranges = [Range((row, column), (row, column + end - start), start, end)]
    return context.state.parser.parse(context.source).root_node


def _read_as_a_match(context: Context, invocation: Node, group: Node, scope: Scope) -> bool:
    """Read `matches!(subject, pattern)` as `match subject { pattern => 1 }`, if it parses as that."""
    name, tokens, depth = last_segment(child(invocation, "macro")), group.children, scope.frame.macro_depth
    commas = [token for token in tokens if token.type == ","]
    if name is None or not commas or depth >= MAX_MACRO_DEPTH:
        return False
    after_pattern = tokens.index(commas[1]) if len(commas) > 1 else len(tokens) - 1
    original = bytes(context.state.scratch[name.start_byte : group.end_byte])
    overwrite(context, name.start_byte, tokens[0].end_byte, b"match")
    overwrite(context, commas[0].start_byte, commas[0].end_byte, b"{")
    root = parse_again(context, name, tokens[after_pattern - 1], MATCH_ENDING)
    overwrite(context, name.start_byte, group.end_byte, original)
    if not root.has_error:
        context.visit(root, with_frame(scope, macro_depth=depth + 1))
    return not root.has_error
