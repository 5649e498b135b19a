"""Declarations of variables, among them those that hold a function, a class or a required module."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import NOT_A_TYPE, UNREACHABLE
from graphd.facts.expressions import FILE, NOTHING, Expr, InstanceOf, Member, Name
from graphd.languages.kit import IMPORT, Table, bounded, child, first_part, has_token
from graphd.languages.typescript.classes import is_class, read_definition
from graphd.languages.typescript.conventions import key_of
from graphd.languages.typescript.exports import export_chained
from graphd.languages.typescript.jsdoc import declared_type
from graphd.languages.typescript.members import place_function
from graphd.languages.typescript.names import declare, use_as_value, use_property
from graphd.languages.typescript.nodes import (
    FUNCTIONS_AND_CLASSES,
    assignment_chain,
    loaded_specifier,
    may_define,
    names_in,
)
from graphd.languages.typescript.object_types import written_parameters
from graphd.languages.typescript.objects import define_object, holds_code
from graphd.languages.typescript.patterns import bind_local, destructure, set_local
from graphd.languages.typescript.reassignments import widen_if_reassigned
from graphd.languages.typescript.state import Binding, Context, Hoisted, Scope
from graphd.languages.typescript.tags import use_given_text
from graphd.languages.typescript.values import apply, in_any_space, required

reads = Table()

_MAX_REVISITED_BYTES: Final = 500


def hoist_variable(context: Context, node: Node, whole: Node, scope: Scope, exported: bool) -> None:
    pattern, initial = child(node, "name"), child(node, "value")
    if pattern is None:
        return
    if initial is not None and pattern.type == "identifier":
        _, value = assignment_chain(context, initial)
        if value.type in FUNCTIONS_AND_CLASSES:
            name = context.text(pattern)
            if is_class(context, name, value):
                index = declare(context, name, "class", scope, 0, exported)
            else:
                index = declare(context, name, "function", scope, NOT_A_TYPE, exported)
            place_function(context, index, whole, pattern, value)
            context.state.hoisted[node.id] = Hoisted(index, whole)
            return
    for name_node in names_in(pattern):
        name = context.text(name_node)
        if scope not in context.state.top_scopes:
            scope.names.setdefault(name, Binding(is_set=False))
        elif initial is not None and _required_specifier(context, initial) is not None:
            declare(context, name, "alias", scope, 0, exported)
        else:
            index = declare(context, name, "variable", scope, NOT_A_TYPE, exported)
            context.facts.place(index, whole, name_node, context.bytes_of(child(node, "type")))
            scope.names[name].is_open = initial is None and child(node, "type") is None


def _required_specifier(context: Context, node: Node) -> str | None:
    """The `x` of `require("x")` or `require("x").y`."""
    if not context.source.startswith(b"require", node.start_byte):
        return None
    return loaded_specifier(context, node.named_children[0] if node.type == "member_expression" else node)


@reads("variable_declarator")
def _declarator(context: Context, node: Node, scope: Scope) -> None:
    pattern, initial = child(node, "name"), child(node, "value")
    if pattern is None:
        return
    if initial is not None and (hoisted := context.state.hoisted.get(node.id)) is not None:
        targets, value = assignment_chain(context, initial)
        expected = context.visit_field(node, "type", scope.inside(hoisted.definition))
        read_definition(context, hoisted.definition, value, hoisted.statement, scope, expected)
        export_chained(context, targets, pattern, scope)
    elif initial is not None and (specifier := _required_specifier(context, initial)) is not None:
        _require(context, pattern, initial, specifier, scope)
    elif pattern.type == "identifier":
        _variable(context, node, pattern, initial, scope)
    else:
        _destructured(context, node, pattern, initial, scope)


def _variable(context: Context, node: Node, name: Node, initial: Node | None, scope: Scope) -> None:
    binding = scope.find(context.text(name))
    symbol = binding.definition if binding else FILE
    inner = scope.inside(symbol) if symbol else scope
    annotation = child(node, "type")
    targets, literal = assignment_chain(context, initial) if initial else ([], None)
    own_value = literal if targets else initial
    if own_value is not None and literal is not None and holds_code(context, literal, scope):
        parent = symbol or context.facts.define(context.text(name), "field", scope.parent, UNREACHABLE)
        anonymous = define_object(context, own_value, inner, parent, annotation=annotation and first_part(annotation))
        value = context.facts[anonymous.index].detail.bases[-1] if annotation else InstanceOf(anonymous)
        if binding is not None:
            binding.properties = anonymous.index
    else:
        is_telling, value = _initial_value(context, node, own_value, inner)
        if not is_telling:
            if binding is not None and symbol:
                binding.is_open = True
            return
    _initialise(context, name, value, inner)
    if context.source.endswith((b"using ", b", "), 0, node.start_byte):
        _dispose(context, node, value, scope)
    if symbol and annotation is not None:
        context.facts[symbol].detail.parameters = written_parameters(context, annotation)
    if initial is None:
        return
    export_chained(context, targets, name, scope)
    if binding is None:
        return
    # A call of a variable that only renames a definition is a call of that definition, unless it has a type of its own.
    if annotation is not None:
        binding.original = None
        binding.spelling = binding.spelling if symbol else ""
    elif not symbol and initial.type == "identifier" and (original := scope.find(context.text(initial))) is not None:
        binding.spelling, binding.is_copy = original.spelling, True


def _dispose(context: Context, declarator: Node, value: Expr, scope: Scope) -> None:
    if (statement := context.finder.parent(declarator)) is not None and statement.type == "using_declaration":
        apply(context, "await using" if has_token(statement, "await") else "using", value, scope, declarator)


def _destructured(context: Context, node: Node, pattern: Node, initial: Node | None, scope: Scope) -> None:
    bindings = [scope.find(context.text(name)) for name in names_in(pattern)]
    symbols = [binding.definition for binding in bindings if binding is not None and binding.definition]
    inner = scope.inside(symbols[0]) if symbols else scope
    is_telling, value = _initial_value(context, node, initial, inner)
    if not is_telling:
        return
    destructure(context, pattern, value, inner, _initialise)
    # The right side belongs to each of the names. Where it cannot be read again, they depend on the first.
    for other in symbols[1:]:
        if initial is None or may_define(context, initial) or len(context.bytes_of(initial)) > _MAX_REVISITED_BYTES:
            use_as_value(context, symbols[0], pattern, scope.inside(other))
        else:
            context.visit(initial, scope.inside(other))


def _initial_value(context: Context, declarator: Node, initial: Node | None, scope: Scope) -> tuple[bool, Expr]:
    """Whether the declaration says what the variable holds, as `let x` and `let x = null` do not, and what."""
    declared = declared_type(context, declarator, scope)
    value = context.visit_as(initial, scope, declared)
    use_given_text(context, initial, declared, scope)
    if declared is not None or child(declarator, "type") is not None:
        return True, declared
    return initial is not None and value is not NOTHING, value


def _initialise(context: Context, name: Node, value: Expr, scope: Scope) -> None:
    binding = scope.find(context.text(name))
    if binding is None:
        bind_local(context, name, value, scope)
    elif not binding.definition:
        set_local(context, binding, value)
        widen_if_reassigned(context, name, value, scope)
    elif (definition := context.facts[binding.definition]).kind in ("variable", "alias"):
        definition.detail.value = bounded(value)
        widen_if_reassigned(context, name, value, scope)
        if definition.kind == "variable" and isinstance(value, (Member, Name)):
            binding.original = value if value.name != "default" else None


def _require(context: Context, pattern: Node, initial: Node, specifier: str, scope: Scope) -> None:
    imported, key = required(specifier), child(initial, "property")
    alias = context.text(pattern) if pattern.type == "identifier" else ""
    if key is not None:
        imported = use_property(context, imported, key, scope, IMPORT, alias)
    elif alias:
        context.use(key_of(specifier), imported, scope, initial, IMPORT, alias)
    destructure(context, pattern, imported, scope, _bind_required, IMPORT)
    if alias and key is None and (binding := scope.find(alias)) is not None:
        binding.specifier = specifier


def _bind_required(context: Context, node: Node, value: Expr, scope: Scope) -> None:
    """Unlike other locals, one that is required has uses, and may name a type."""
    _initialise(context, node, in_any_space(value), scope)
    name = context.text(node)
    if (binding := scope.find(name)) is not None and not binding.definition:
        binding.spelling, binding.is_copy = name, False
        scope.types[name] = binding
