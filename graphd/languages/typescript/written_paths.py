"""Paths that code puts together, as far as its text tells them."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, has_token, parts
from graphd.languages.typescript.conventions import HERE, HOLE, PACKAGE_ROOT
from graphd.languages.typescript.nodes import FUNCTIONS, string_value, unwrapped
from graphd.languages.typescript.state import Context

_THIS_FILE: Final = f"{HERE}/_"
_KNOWN: Final = {
    "__dirname": HERE,
    "import.meta.dirname": HERE,
    "import.meta.dir": HERE,
    "__filename": _THIS_FILE,
    "import.meta.filename": _THIS_FILE,
    "import.meta.url": _THIS_FILE,
    "process.cwd()": PACKAGE_ROOT,
}
_CONVERSIONS: Final = frozenset({"fileURLToPath", "pathToFileURL", "normalize", "normalizePath", "realpathSync"})
_MAX_STEPS: Final = 60
"""Constants that are each built from several others could take exponential time to work out."""
_ONE_UNKNOWN: Final = re.compile(rf"(?:{re.escape(HOLE)})+")


def written_path(context: Context, node: Node | None) -> str:
    """It may start with HERE or PACKAGE_ROOT, and has a HOLE for each piece that is known only at run time."""
    return _ONE_UNKNOWN.sub(HOLE, _path(context, node, iter(range(_MAX_STEPS))))


def _path(context: Context, node: Node | None, steps: Iterator[int]) -> str:
    if node is None or next(steps, None) is None:
        return HOLE
    node = unwrapped(node)
    if known := _KNOWN.get(context.text(node)):
        return known
    match node.type:
        case "string":
            return string_value(context, node)
        case "template_string":
            return "".join(_template_piece(context, piece, steps) for piece in parts(node))
        case "identifier":
            return _path(context, constant_value(context, node), steps)
        case "binary_expression" if has_token(node, "+"):
            return _path(context, child(node, "left"), steps) + _path(context, child(node, "right"), steps)
        case "member_expression" if context.text(child(node, "property")) in ("pathname", "href"):
            return _path(context, child(node, "object"), steps)
        case "call_expression" | "new_expression" if listed := child(node, "arguments"):
            called = context.text(child(node, "function") or child(node, "constructor"))
            return _result(called, [_path(context, argument, steps) for argument in parts(listed)])
    return HOLE


def _template_piece(context: Context, piece: Node, steps: Iterator[int]) -> str:
    if piece.type == "template_substitution":
        return _path(context, next(iter(parts(piece)), None), steps)
    return context.text(piece)


def _result(called: str, arguments: list[str]) -> str:
    name = called.rpartition(".")[2]
    if not arguments:
        return HOLE
    if called in ("require.resolve", "import.meta.resolve"):
        return f"{HERE}/{arguments[0]}" if arguments[0].startswith(".") else arguments[0]
    if name == "URL" and arguments[1:] == [_THIS_FILE]:
        return f"{HERE}/{arguments[0]}"
    if name == "dirname":
        return f"{arguments[0]}/.."
    if name == "resolve" and not arguments[0].startswith((HERE, PACKAGE_ROOT, HOLE)):
        return "/".join([PACKAGE_ROOT, *arguments])
    if name == "resolve" or called in ("join", "path.join", "path.posix.join", "posix.join"):
        return "/".join(arguments)
    return arguments[0] if name in _CONVERSIONS else HOLE


def constant_value(context: Context, name: Node) -> Node | None:
    """What the nearest declaration around a name sets it to, if that is a `const`."""
    spelled = context.bytes_of(name)
    around = name.parent
    while around is not None:
        if around.type in FUNCTIONS or around.type in ("function_declaration", "method_definition", "for_in_statement"):
            bound = child(around, "parameters") or child(around, "parameter") or child(around, "left")
            if spelled in re.findall(rb"[\w$]+", context.bytes_of(bound)):
                return None
        for statement in around.named_children if around.type in ("program", "statement_block") else ():
            declaration = child(statement, "declaration") or statement
            for declarator in parts(declaration) if declaration.type == "lexical_declaration" else ():
                if context.bytes_of(child(declarator, "name")) == spelled:
                    return child(declarator, "value") if has_token(declaration, "const") else None
        around = around.parent
    return None
