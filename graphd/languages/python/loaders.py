"""Calls that import a module by a name that is put together at run time."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Lookup
from graphd.facts.keys import COMPUTED_IMPORT
from graphd.languages.kit import child, has_token, parts
from graphd.languages.python.load_patterns import OWN_MODULE, OWN_PACKAGE
from graphd.languages.python.names import last_name
from graphd.languages.python.search_paths import last_assigned
from graphd.languages.python.state import Context, Scope

_OWN_NAMES: Final = {"__name__": OWN_MODULE, "__package__": OWN_PACKAGE, "__spec__.parent": OWN_PACKAGE}
_PLAIN_NAME: Final = re.compile(r"""["']\w[\w.]*["']""")
_FIELD: Final = re.compile(r"%(?:\(\w+\))?[sd]|\{[^{}]*\}")
_PATTERN: Final = re.compile(rf"(?:{OWN_MODULE}|{OWN_PACKAGE})?[\w.*]*")
_MAX_STEPS: Final = 40
"""Variables that are each built from several others could take exponential time to work out."""


def use_computed_import(context: Context, function: Node, arguments: list[Node], scope: Scope) -> None:
    """Record the call if it is one. `load_patterns` reads what is recorded."""
    called = last_name(context, function)
    if called not in ("import_module", "__import__") or not arguments:
        return
    steps = iter(range(_MAX_STEPS))
    pattern = _text(context, arguments[0], steps)
    if called == "import_module" and _PLAIN_NAME.fullmatch(context.text(arguments[0])):
        return  # the call evaluates to that very module
    if dots := len(pattern) - len(pattern.lstrip(".")):
        package = _text(context, arguments[1], steps) if called == "import_module" and arguments[1:] else "*"
        pattern = package + pattern if dots == 1 else "*" + pattern[dots - 1 :]
    # A name that is all unknown says nothing, and would make every module a possible one.
    if _PATTERN.fullmatch(pattern) and re.search(r"\w", pattern):
        context.use(COMPUTED_IMPORT, Lookup(COMPUTED_IMPORT, None, re.sub(r"\*+", "*", pattern)), scope, function)


def _text(context: Context, node: Node | None, steps: Iterator[int]) -> str:
    """The value of a string expression, with a star for each piece that is not known."""
    if node is None or next(steps, None) is None:
        return "*"
    if own := _OWN_NAMES.get(context.text(node)):
        return own
    match node.type, parts(node):
        case "string", [_, *pieces, _]:
            return "".join(_text(context, piece, steps) for piece in pieces)
        case "string_content", _:
            return context.text(node)
        case (("interpolation" | "parenthesized_expression"), [inner, *_]) | ("keyword_argument", [_, inner]):
            return _text(context, inner, steps)
        case "identifier", _:
            assigned = last_assigned(context, node)
            value = _text(context, assigned, steps)
            # A variable with a plain value is often only a default.
            return value if context.text(node).isupper() or "*" in value else "*"
        case "binary_operator", [left, right] if has_token(node, "+"):
            return _text(context, left, steps) + _text(context, right, steps)
        case "binary_operator", [left, right] if has_token(node, "%"):
            return _filled(context, left, parts(right) if right.type == "tuple" else [right], steps)
        case "call", [function, listed] if context.text(child(function, "attribute")) == "format":
            return _filled(context, parts(function)[0], parts(listed), steps)
        case "call", [function, listed] if context.text(function) in ('".".join', "'.'.join"):
            if [item.type for item in parts(listed)] in (["list"], ["tuple"]):
                return ".".join(_text(context, item, steps) for item in parts(parts(listed)[0]))
    return "*"


def _filled(context: Context, template: Node, values: list[Node], steps: Iterator[int]) -> str:
    remaining = iter(values)

    def value_of(field: re.Match[str]) -> str:
        return _text(context, next(remaining, None), steps) if field[0] in ("%s", "%d", "{}") else "*"

    return _FIELD.sub(value_of, _text(context, template, steps))
