"""Blocks, the declarations that they hoist, and namespaces."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, NO_WILDCARD, NOT_A_TYPE, ONLY_A_TYPE, UNREACHABLE, Definition, Kind
from graphd.facts.expressions import FILE
from graphd.languages.kit import Table, child, first_part, has_token
from graphd.languages.typescript.classes import is_class, read_definition
from graphd.languages.typescript.members import place_function
from graphd.languages.typescript.names import NESTED, declare, function_scope
from graphd.languages.typescript.nodes import parent_kind, string_value
from graphd.languages.typescript.state import Context, Hoisted, Scope
from graphd.languages.typescript.variables import hoist_variable

reads = Table()

_DECLARATIONS: Final[dict[str, tuple[Kind, int]]] = {
    "function_declaration": ("function", NOT_A_TYPE),
    "generator_function_declaration": ("function", NOT_A_TYPE),
    "function_signature": ("function", NOT_A_TYPE),
    "class_declaration": ("class", 0),
    "abstract_class_declaration": ("class", 0),
    "interface_declaration": ("interface", ONLY_A_TYPE),
    "type_alias_declaration": ("type", ONLY_A_TYPE),
    "enum_declaration": ("type", 0),
}
_VARIABLES: Final = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
_NAMESPACES: Final = frozenset({"internal_module", "module"})
_HOISTED: Final = frozenset({*_DECLARATIONS, *_VARIABLES, *_NAMESPACES, "export_statement", "ambient_declaration"})


@reads("statement_block")
def _block(context: Context, node: Node, scope: Scope) -> None:
    read_statements(context, node.named_children, scope.block())


def read_statements(context: Context, statements: list[Node], scope: Scope) -> None:
    hoist(context, statements, scope)
    for statement in statements:
        context.visit(statement, scope)


def hoist(context: Context, statements: list[Node], scope: Scope) -> None:
    """Declare the names of a block, which its code may use ahead of their declarations."""
    is_top = scope in context.state.top_scopes
    for statement in statements:
        kind = statement.type
        if kind in _HOISTED or (is_top and kind == "expression_statement"):  # the grammar has a namespace in one
            _hoist_statement(context, statement, scope)
        elif kind == "ERROR":
            for survivor in statement.named_children:
                _hoist_statement(context, survivor, scope)


def _hoist_statement(context: Context, whole: Node, scope: Scope) -> None:
    node: Node | None = whole
    exported = whole.type == "export_statement" and not has_token(whole, "default")
    while node is not None and node.type in ("export_statement", "ambient_declaration", "expression_statement"):
        node = child(node, "declaration") if node.type == "export_statement" else first_part(node)
    if node is None:
        return
    if node.type in _VARIABLES:
        declarators = [part for part in node.named_children if part.type == "variable_declarator"]
        home = function_scope(context, scope) if node.type == "variable_declaration" else scope
        for declarator in declarators:
            hoist_variable(context, declarator, whole if len(declarators) == 1 else declarator, home, exported)
    elif (name := child(node, "name")) is None:
        return
    elif node.type in _NAMESPACES and name.type != "string":
        _namespace_scope(context, context.text(name).split(".")[0], scope, exported)
    elif node.type in _DECLARATIONS:
        index = _declare_definition(context, node, context.text(name), scope, exported)
        place_function(context, index, whole, name, node)
        context.state.hoisted[node.id] = Hoisted(index, whole)


def _declare_definition(context: Context, node: Node, name: str, scope: Scope, exported: bool) -> int:
    if is_class(context, name, node):
        return declare(context, name, "class", scope, 0, exported)
    kind, flags = _DECLARATIONS[node.type]
    earlier, is_signature = scope.names.get(name), node.type == "function_signature"
    if kind == "function" and not is_signature and earlier is not None and earlier.is_overloaded:
        # Callers see only the overloads.
        return context.facts.define(name, kind, scope.parent, context.facts[earlier.definition].flags | UNREACHABLE)
    index = declare(context, name, kind, scope, flags, exported)
    if is_signature:
        scope.names[name].is_overloaded = True
    return index


@reads(*_DECLARATIONS)
def _declaration(context: Context, node: Node, scope: Scope) -> None:
    if node.id not in context.state.hoisted:  # It stands in no block, as after `if (test)`.
        _hoist_statement(context, node, scope)
    if (hoisted := context.state.hoisted.get(node.id)) is not None:
        read_definition(context, hoisted.definition, node, hoisted.statement, scope)
    else:
        context.visit_children(node, scope)


def _namespace_scope(context: Context, name: str, scope: Scope, exported: bool) -> Scope:
    """The blocks of one namespace share a scope."""
    state = context.state
    if (scope.parent, name) not in state.namespaces:
        merged = scope.names.get(name)  # a class or a function of the same name, which keeps the name
        inner = state.namespaces[scope.parent, name] = scope.inside(
            declare(context, name, "namespace", scope, 0, exported)
        )
        if merged is not None:
            scope.names[name] = merged
        state.top_scopes.add(inner)
        if state.dialect in ("declarations", "library"):
            state.ambient_scopes.add(inner)
    return state.namespaces[scope.parent, name]


@reads(*_NAMESPACES)
def _namespace(context: Context, node: Node, scope: Scope) -> None:
    name, body = child(node, "name"), child(node, "body")
    if name is None or body is None:
        return
    if name.type == "string":
        index = context.facts.define(string_value(context, name), "namespace", scope.parent, NESTED)
        _read_augmentation(context, body, scope.inside(index))
        return
    for step in context.text(name).split("."):
        scope = _namespace_scope(context, step.strip(), scope, exported=True)
    if parent_kind(context, node) == "ambient_declaration":
        context.state.ambient_scopes.add(scope)
    read_statements(context, body.named_children, scope)


@reads("ambient_declaration")
def _ambient(context: Context, node: Node, scope: Scope) -> None:
    body = first_part(node)
    if body is None or body.type != "statement_block":
        context.visit_children(node, scope)
        return
    for definition in _read_augmentation(context, body, context.state.module.block()):  # `declare global`
        definition.flags |= NO_WILDCARD
        if definition.parent == FILE:
            context.state.note("globals", definition.name)


def _read_augmentation(context: Context, body: Node, scope: Scope) -> list[Definition]:
    """Read a block that describes what lies elsewhere, and is put to use there. Returns what it defines."""
    context.state.top_scopes.add(scope)
    context.state.ambient_scopes.add(scope)
    start = len(context.facts.definitions)
    read_statements(context, body.named_children, scope)
    defined = context.facts.definitions[start:]
    for definition in defined:
        definition.flags |= ENTRY
    return defined
