"""Questions about the syntax that need no scope and record nothing."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.names import words
from graphd.languages.kit import child, first_part, parts
from graphd.languages.typescript.state import Context

FUNCTIONS: Final = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTIONS_AND_METHODS: Final = FUNCTIONS | {"method_definition"}
FUNCTIONS_AND_CLASSES: Final = FUNCTIONS | {"class"}
PATTERN_NAMES: Final = frozenset({"identifier", "shorthand_property_identifier_pattern"})

_WRAPPERS: Final = words(b"parenthesized_expression as_expression satisfies_expression non_null_expression")
_JUMPS: Final = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_INNER_PATTERN: Final = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_FUNCTION_SYNTAX: Final = re.compile(rb"=>|function\b|class\b|\)\s*[:{]")
_ESCAPE: Final = re.compile(r"\\(u\{[\da-fA-F]{1,5}\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)", re.DOTALL)
_ESCAPED: Final = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def string_value(context: Context, node: Node) -> str:
    text = context.text(node)[1:-1]
    if "\\" not in text:
        return text
    # The way through UTF-16 joins the halves of escaped surrogate pairs.
    return _ESCAPE.sub(_unescaped, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1].strip("ux{}"), 16)) if len(match[1]) > 1 else _ESCAPED.get(match[1], match[1])


def property_name(context: Context, key: Node) -> str:
    """It is empty if the name is computed, unless from a well-known symbol."""
    kind = key.type
    if kind == "computed_property_name":
        text = context.text(key)
        return text if text.startswith("[Symbol.") and text[len("[Symbol.") : -1].isalpha() else ""
    return string_value(context, key) if kind == "string" else context.text(key)


def path_of(context: Context, node: Node) -> bytes:
    """The text of a chain of properties, with plain dots."""
    return context.source[node.start_byte : node.end_byte].replace(b"?.", b".").replace(b"!.", b".")


def unwrapped(node: Node) -> Node:
    """An expression without the brackets and assertions around it."""
    while node.type in _WRAPPERS and (inner := first_part(node)) is not None:
        node = inner
    return node


def literal_in(context: Context, node: Node) -> Node:
    """An expression without whatever leaves its value as it is."""
    node = unwrapped(node)
    may_be_frozen = node.type == "call_expression" and context.source.startswith(b"Object.freeze(", node.start_byte)
    if may_be_frozen and context.text(node.named_children[0]) == "Object.freeze":
        return unwrapped(first_part(node.named_children[-1]) or node)
    return node


def assignment_chain(context: Context, node: Node) -> tuple[list[Node], Node]:
    """For `a = b = c`, the targets `a` and `b`, and the value `c`."""
    targets = []
    node = literal_in(context, node)
    while node.type == "assignment_expression" and (right := child(node, "right")) is not None:
        targets.append(node.named_children[0])
        node = literal_in(context, right)
    return targets, node


def entries(literal: Node) -> Iterator[tuple[Node, Node | None, Node | None]]:
    """Each part of an object, with its key and its value. What is spread has no key."""
    for part in parts(literal):
        kind = part.type
        if kind == "pair":
            yield part, child(part, "key"), child(part, "value")
        elif kind == "method_definition":
            yield part, child(part, "name"), part
        elif kind == "shorthand_property_identifier":
            yield part, part, part
        else:
            yield part, None, first_part(part) if kind == "spread_element" else part


def operands(node: Node) -> list[Node]:
    """The operands of a chain of one type operator, which nests as deep as it is long."""
    found: list[Node] = []
    waiting = [node]
    while waiting:
        operand = waiting.pop()
        if operand.kind_id == node.kind_id:
            waiting += reversed(parts(operand))
        else:
            found.append(operand)
    return found


def names_in(pattern: Node) -> list[Node]:
    """The names that a pattern binds."""
    found = []
    waiting = [pattern]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in PATTERN_NAMES:
            found.append(node)
        elif kind in _INNER_PATTERN:
            waiting += node.children_by_field_name(_INNER_PATTERN[kind])
        elif kind.endswith("_pattern"):
            waiting += reversed(node.named_children)
    return found


def loaded_specifier(context: Context, node: Node) -> str | None:
    """The `x` of `require("x")` or `import("x")`."""
    if node.type != "call_expression" or context.bytes_of(child(node, "function")) not in (b"require", b"import"):
        return None
    listed = child(node, "arguments")
    first = listed and first_part(listed)
    if first is None or first.type not in ("string", "template_string") or context.spells(first, b"${"):
        return None
    return string_value(context, first)


def may_define(context: Context, node: Node) -> bool:
    """False only if there is no function or class in the node."""
    return _FUNCTION_SYNTAX.search(context.source, node.start_byte, node.end_byte) is not None


def is_empty_literal(node: Node | None) -> bool:
    """A fallback such as `[]` adds nothing to the type of what it stands in for."""
    return node is not None and node.type in ("array", "object") and not node.named_child_count


def is_optional_parameter(context: Context, node: Node) -> bool:
    return node.type == "optional_parameter" or context.source.endswith((b": void", b"| void"), 0, node.end_byte)


def ends_in_a_jump(statement: Node | None) -> bool:
    while statement is not None and statement.type in ("statement_block", "else_clause"):
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _JUMPS


def parent_kind(context: Context, node: Node) -> str:
    parent = context.finder.parent(node)
    return "" if parent is None else parent.type


def tuple_position(subscript: str) -> int | None:
    """The item of a tuple that a subscript picks, if it is a small number."""
    return int(subscript) if subscript.isdecimal() and len(subscript) < 4 else None
