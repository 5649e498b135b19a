"""Imports, and the exports that `__all__` lists."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr, Import, Member
from graphd.languages.kit import IMPORT, Table, child, has_token, parts
from graphd.languages.python.bindings import bind_defined, define, visibility
from graphd.languages.python.state import Context, Scope

reads = Table()
reads.constants({"future_import_statement": None})

_OF_STRINGS: Final = (
    "list",
    "tuple",
    "expression_list",
    "binary_operator",
    "parenthesized_expression",
    "argument_list",
)


@reads("import_statement")
def import_statement(context: Context, node: Node, scope: Scope) -> None:
    for name_node, alias in _imported(context, node):
        specifier = _use_module(context, name_node, scope).specifier
        bound = specifier if alias else specifier.partition(".")[0]
        _bind_import(context, alias or bound, Import(bound), "", bound, scope)


@reads("import_from_statement")
def import_from_statement(context: Context, node: Node, scope: Scope) -> None:
    module_node = child(node, "module_name")
    if module_node is None:
        return
    module = _use_module(context, module_node, scope)
    if has_token(node, "wildcard_import"):
        context.facts.define("", "wildcard", FILE, 0, module)
        context.state.has_wildcard = True
    for name_node, alias in _imported(context, node):
        name = context.text(name_node)
        target = Member(module, name)
        is_global = scope.frame.kind != "function" or (alias or name) in scope.frame.outside
        context.use(name, target, scope, name_node, IMPORT, alias if is_global else "")
        _bind_import(context, alias or name, target, name, f"{module.specifier}.{name}", scope)


def _imported(context: Context, node: Node) -> Iterator[tuple[Node, str]]:
    """Each name that a statement imports, with its alias or else an empty string."""
    for name in node.children_by_field_name("name"):
        if name.type == "aliased_import":
            yield name.named_children[0], context.text(name.named_children[-1])
        else:
            yield name, ""


def _use_module(context: Context, node: Node, scope: Scope) -> Import:
    module = Import("".join(context.text(node).split()))
    if name := module.specifier.rpartition(".")[2]:
        last = node.descendant_for_byte_range(node.end_byte - 1, node.end_byte)
        context.use(name, module, scope, last or node, IMPORT)
    return module


def _bind_import(context: Context, name: str, target: Expr, spelling: str, origin: str, scope: Scope) -> None:
    context.state.origins.setdefault(name, origin)
    if scope.frame.kind != "function":
        define(context, name, "alias", scope, 0, target)
    elif scope.frame.outside.get(name) == "global":
        context.facts.define(name, "alias", FILE, visibility(name), target)
    else:
        bind_defined(context, name, target, spelling, scope)


def extend_exports(context: Context, strings: Node | None) -> None:
    """Add the strings of a display to `__all__`. Anything computed makes the list unknown."""
    waiting = [] if strings is None else [strings]
    for node in waiting:
        if context.facts.exports is None:
            return
        if node.type == "string":
            context.facts.exports += [context.text(content) for content in node.named_children[1:-1]]
        elif node.type in _OF_STRINGS:
            waiting += parts(node)
        else:
            context.facts.exports = None
