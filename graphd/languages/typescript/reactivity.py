"""Vue outside markup: Pinia's stores, refs taken from an object, and components that code registers or renders."""

import re
from functools import cache
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import EXPORT_ONLY, LOCAL, PROPERTY, UNREACHABLE
from graphd.facts.expressions import (
    FILE,
    Defined,
    Expr,
    Import,
    InstanceOf,
    Lambda,
    Lookup,
    Member,
    This,
    Unwrap,
)
from graphd.languages.kit import READ, Table, bounded, calling, child, field_parts, first_part, parts
from graphd.languages.typescript.component_names import camel_case, capitalised
from graphd.languages.typescript.conventions import GLOBAL_COMPONENT, OR_ATTRIBUTES, PROPS, REGISTERED, UNWRAPPED
from graphd.languages.typescript.declarations import hoist
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.literals import use_key, use_literal
from graphd.languages.typescript.nodes import (
    FUNCTIONS,
    FUNCTIONS_AND_METHODS,
    entries,
    names_in,
    property_name,
    string_value,
    unwrapped,
)
from graphd.languages.typescript.objects import define_properties, define_property
from graphd.languages.typescript.patterns import bind_local, destructure
from graphd.languages.typescript.state import Context, Frame, Scope

_SIGNS: Final = (b"defineStore", b"oRefs(", b".component(", b"vue", b"svelte", b"#components", b"resolveComponent(")
_RENDERING: Final = ("h", "mount", "shallowMount", "mountSuspended", "render", "renderSuspended")
_GIVING_REFS: Final = re.compile(rb"(?:storeToRefs|toRefs)\(")


def may_use_reactivity(source: bytes) -> bool:
    return any(sign in source for sign in _SIGNS)


@cache
def with_reactivity(table: Table) -> Table:
    """Only a file that `may_use_reactivity` pays for the questions that this asks at each call."""
    call_as_usual, declare_as_usual = table.handlers["call_expression"], table.handlers["variable_declarator"]

    def read_call(context: Context, node: Node, scope: Scope) -> Expr:
        function, arguments = child(node, "function"), field_parts(node, "arguments")
        if function is not None and function.type == "identifier" and context.text(function) == "defineStore":
            store = _store(context, function, arguments, scope) if arguments else None
            return store or call_as_usual(context, node, scope)
        if (
            arguments
            and arguments[0].type == "string"
            and context.source.startswith(b"resolveComponent(", node.start_byte)
        ):
            tag = capitalised(camel_case(string_value(context, arguments[0])))
            context.use(tag, Lookup(GLOBAL_COMPONENT, None, tag), scope, arguments[0])
        if len(arguments) == 2 and context.text(function) in _RENDERING and arguments[0].type == "identifier":
            _use_props(context, arguments[0], arguments[1], context.text(function) != "h", scope)
        is_registration = function is not None and context.text(child(function, "property")) == "component"
        if is_registration and len(arguments) == 2 and arguments[0].type == "string":
            visit_used(context, function, scope, calling(2))
            _register(context, arguments[0], arguments[1], scope)
            return None
        return call_as_usual(context, node, scope)

    def read_declarator(context: Context, node: Node, scope: Scope) -> None:
        declare_as_usual(context, node, scope)
        pattern, initial = child(node, "name"), child(node, "value")
        if (
            pattern
            and initial
            and pattern.type == "object_pattern"
            and _GIVING_REFS.match(context.source, initial.start_byte)
        ):
            _hold_in_refs(context, pattern, scope)

    return table.replacing({"call_expression": read_call, "variable_declarator": read_declarator})


def ref_of(value: Expr) -> Expr:
    return InstanceOf(Member(Import("vue"), "Ref"), (value,))


def _hold_in_refs(context: Context, pattern: Node, scope: Scope) -> None:
    """The stubs have `toRefs` give the object itself, so that the names that are picked are its own."""
    for binding in filter(None, (scope.find(context.text(name)) for name in names_in(pattern))):
        if binding.definition:
            detail = context.facts[binding.definition].detail
            detail.value, binding.original = bounded(ref_of(detail.value)), None
        else:
            binding.value, binding.spelling, binding.is_copy = ref_of(binding.value), "", False


def _use_props(context: Context, name: Node, given: Node, are_options: bool, scope: Scope) -> None:
    """`h(Card, {title})`, or a test's `mount(Card, {props: {title}})`."""
    literal: Node | None = given
    if are_options:
        options = entries(given) if given.type == "object" else ()
        literal = next((value for _, key, value in options if context.text(key) in ("props", "propsData")), None)
    if literal is None or not (literal.type == "object" or (are_options and literal.type.endswith("identifier"))):
        return
    with context.facts.uses.muted():
        props = Lookup(PROPS, context.visit(name, scope), OR_ATTRIBUTES)
        spreads = [] if literal.type == "object" else [context.visit(literal, scope)]
    keys = {camel_case(property_name(context, key)) if key else "": key for _, key, _ in entries(literal)}
    for prop, key in keys.items():
        if prop and key:
            use_key(context, prop, key, scope, props)
    if "" not in keys:  # none is computed or spread
        use_literal(context, context.text(name), literal, scope, props, list(keys), spreads)


def _register(context: Context, name: Node, value: Node, scope: Scope) -> None:
    """`app.component("TagList", TagList)`"""
    tag, namespaces = capitalised(camel_case(string_value(context, name))), context.state.namespaces
    held = bounded(visit_used(context, value, scope, READ, alias=tag))
    if (FILE, REGISTERED) not in namespaces:
        index = context.facts.define(REGISTERED, "namespace", FILE, LOCAL | EXPORT_ONLY)
        namespaces[FILE, REGISTERED] = scope.inside(index)
    context.facts.define(tag, "alias", namespaces[FILE, REGISTERED].parent, 0, held)


def _store(context: Context, function: Node, arguments: list[Node], scope: Scope) -> Expr:
    """The function that `defineStore` returns. None, with nothing read, if the store is not written in the call."""
    position = min(1, len(arguments) - 1)
    definition = unwrapped(arguments[position])
    if definition.type != "object" and definition.type not in FUNCTIONS:
        return None
    visit_used(context, function, scope, calling(len(arguments)))
    for other in (*arguments[:position], *arguments[position + 1 :]):
        context.visit(other, scope)
    store = context.facts.define("", "anonymous", scope.parent, UNREACHABLE)
    if definition.type == "object":
        _options(context, definition, store, scope)
    elif not define_returned(context, definition, store, scope):
        context.facts[store].detail.bases += (None,)
    return Lambda((None,), InstanceOf(Defined(store)))


def _options(context: Context, options: Node, store: int, scope: Scope) -> None:
    detail = context.facts[store].detail
    for _, key, value in entries(options):
        name, literal = property_name(context, key) if key else "", value and unwrapped(value)
        if literal is not None and name == "state" and literal.type in FUNCTIONS_AND_METHODS:
            detail.bases += () if define_returned(context, literal, store, scope) else (None,)
        elif literal is not None and name == "actions" and literal.type == "object":
            define_properties(context, store, literal, scope)
        elif literal is not None and name == "getters" and literal.type == "object":
            for part, getter, code in entries(literal):
                if getter is not None and code is not None:
                    define_property(context, store, getter, code, part, scope, Lambda((This(store),), None), PROPERTY)
                else:
                    detail.bases += (None,)
                    context.visit(code, scope)
        else:
            context.visit(value, scope)
            detail.bases += (None,) if name in ("", "state", "actions", "getters") else ()


def define_returned(
    context: Context, function: Node, owner: int, scope: Scope, first: Expr = None, this: Expr = None
) -> bool:
    """Read a function, and make members of `owner` of what it returns. Returns whether those are all known.

    `first` is what its first parameter is given.
    """
    inner, body = scope.inside(frame=Frame(this)), child(function, "body")
    for position, parameter in enumerate(
        field_parts(function, "parameters") or function.children_by_field_name("parameter")
    ):
        value = context.visit_field(parameter, "type", inner) or (None if position else first)
        destructure(context, child(parameter, "pattern") or parameter, value, inner, bind_local)
    declared = context.visit_field(function, "return_type", inner)
    result = body
    if body is not None and body.type == "statement_block":
        statements = parts(body)
        result = first_part(statements.pop()) if statements and statements[-1].type == "return_statement" else None
        hoist(context, parts(body), inner)
        for statement in statements:
            context.visit(statement, inner)
    if declared is not None or result is None or unwrapped(result).type != "object":
        returned = context.visit_as(result, inner, declared)
        context.facts[owner].detail.bases += (bounded(declared or returned),) if result else ()
        return result is None or declared is not None
    start = len(context.facts.definitions)
    spreads = define_properties(context, owner, unwrapped(result), inner)
    unwrap_fields(context, owner, start)
    return not (inner.body.returns or None in spreads)


def unwrap_fields(context: Context, owner: int, start: int) -> None:
    """A ref that a store or an instance holds is read as its value. `start` is the first definition to look at."""
    for definition in context.facts.definitions[start:]:
        if definition.parent == owner and definition.kind == "field" and definition.detail.value is not None:
            definition.detail.value = bounded(Unwrap(definition.detail.value, UNWRAPPED))
