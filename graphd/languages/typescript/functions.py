"""Functions, their parameters and their results."""

from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import INTRODUCED, OPTIONAL, WRAPPED, Parameter
from graphd.facts.expressions import (
    FILE,
    NOTHING,
    Call,
    Defined,
    Expr,
    First,
    Index,
    InstanceOf,
    Lambda,
    ParameterOf,
    builtin,
    either,
    first_known,
)
from graphd.languages.kit import Table, bounded, child, field_parts, first_part
from graphd.languages.typescript.conditions import assume, inferred_guard
from graphd.languages.typescript.jsdoc import Doc, define_templates, doc_of, documented_parameter, documented_type
from graphd.languages.typescript.literals import use_held_literal
from graphd.languages.typescript.members import member_flags
from graphd.languages.typescript.nodes import FUNCTIONS_AND_METHODS, is_empty_literal, is_optional_parameter, literal_in
from graphd.languages.typescript.objects import define_object, holds_code
from graphd.languages.typescript.patterns import bind_local, destructure
from graphd.languages.typescript.reassignments import enter_closure, widen_if_reassigned
from graphd.languages.typescript.state import Binding, Context, Frame, Scope
from graphd.languages.typescript.tags import use_given_text
from graphd.languages.typescript.types import define_type_parameters, with_erased_type_parameters
from graphd.languages.typescript.values import BOOLEAN, THIS_POSITION, awaited, shared

reads = Table()

_PROPERTY_MARKS: Final = frozenset({"accessibility_modifier", "readonly", "override_modifier"})
"""These make a constructor's parameter a field as well."""


@reads(*FUNCTIONS_AND_METHODS)
def _function_value(context: Context, node: Node, scope: Scope) -> Expr:
    """An anonymous function belongs to the symbol around it."""
    state = context.state
    if (defined := state.properties.pop(node.id, None)) is not None:
        read_function(context, defined.definition, node, scope, defined.frame, context.expected(node))
        return None
    expected = shared(context, context.expected(node))
    is_called_here = context.source.startswith((b")(", b"()"), node.end_byte)
    if node.type == "arrow_function":
        frame = Frame(scope.frame.this, scope.frame.class_index, is_called_here)
    else:
        frame = Frame(expected and ParameterOf(expected, THIS_POSITION), FILE, is_called_here)
    inner = with_erased_type_parameters(context, node, scope).inside(frame=frame)
    if node.type != "method_definition" and (name := child(node, "name")) is not None:
        inner.names[context.text(name)] = Binding()
    doc = doc_of(context, node)
    parameters = _parameters(context, node, inner, expected, doc)
    declared = _declared_result(context, node, inner, expected, doc)
    before = assume(context, {})
    enter_closure(context, node, scope)
    inferred = _read_body(context, node, inner)
    state.narrowed = before
    return Lambda(tuple([parameter.type for parameter in parameters]), shared(context, declared or inferred))


def read_function(
    context: Context, index: int, node: Node, scope: Scope, frame: Frame | None = None, expected: Expr = None
) -> None:
    """Fill in a function's definition. Its body is read later, when all the names around it are known.

    `frame` says what `this` is. Without it, an arrow function has the one around it, and any other has none.
    """
    if frame is None:
        frame = Frame(scope.frame.this, scope.frame.class_index) if node.type == "arrow_function" else Frame()
    frame.is_named = True
    inner, definition = scope.inside(index, frame), context.facts[index]
    define_type_parameters(context, node, inner)
    if node.type == "function_expression" and (name := child(node, "name")) is not None:
        inner.names[context.text(name)] = Binding(Defined(index), definition.name)
    doc = doc_of(context, node)
    define_templates(context, doc, inner)
    expected = expected or documented_type(context, doc, "type", inner)
    if expected is not None:  # Callers see the declared type, which may take more arguments.
        definition.flags |= WRAPPED
        definition.detail.decorators = (expected,) if isinstance(expected, InstanceOf) else ()
    definition.detail.parameters = _parameters(context, node, inner, expected, doc)
    if expected is not None and definition.kind == "function":
        definition.detail.parameters = _with_props(definition.detail.parameters, expected)
    is_inferred = False
    if definition.kind != "class":
        definition.detail.value = bounded(_declared_result(context, node, inner, expected, doc))
        is_inferred = definition.detail.value is None and child(node, "return_type") is None
    if child(node, "body") is not None:
        context.postpone(_read_postponed_body, context, node, inner, is_inferred, expected)


def _with_props(parameters: tuple[Parameter, ...], expected: Expr) -> tuple[Parameter, ...]:
    """A component that is declared as `FC<Props>` takes those, whether or not it names them."""
    first, *others = parameters or (Parameter("", optional=True),)
    if first.passing == "rest":
        return parameters
    return replace(first, type=bounded(first_known(ParameterOf(expected, 0), first.type))), *others


def _read_postponed_body(context: Context, node: Node, scope: Scope, is_inferred: bool, expected: Expr) -> None:
    context.state.narrowed = {}
    result = _read_body(context, node, scope)
    if is_inferred:
        context.facts[scope.parent].detail.value = bounded(First((Call(expected), result)) if expected else result)


def _declared_result(context: Context, node: Node, scope: Scope, expected: Expr, doc: Doc) -> Expr:
    annotation = child(node, "return_type")
    declared = context.visit(annotation, scope) if annotation else documented_type(context, doc, "returns", scope)
    scope.body.expected = declared or (expected and Call(expected))
    return declared


def _read_body(context: Context, function: Node, scope: Scope) -> Expr:
    """Returns what a call of the function gives."""
    code, body, state = child(function, "body"), scope.body, context.state
    inlined_before, state.inlines_types = state.inlines_types, True
    is_plain_arrow = context.source.startswith(b"(", function.start_byte)
    tokens = () if is_plain_arrow else [token.type for token in function.children]
    is_async, is_selector = "async" in tokens, function.id in context.state.selectors
    if "*" in tokens:
        body.expected = None
    elif is_async:
        body.expected = awaited(body.expected)
    if code is not None and code.type != "statement_block":
        body.returns.append(inferred_guard(context, code, scope) if is_selector else _returned(context, code, scope))
    else:
        context.visit(code, scope)
        if is_selector:  # It may return what a guard says of something other than the item.
            body.returns = [BOOLEAN]
    state.inlines_types = inlined_before
    if "*" in tokens:
        return builtin("AsyncIterator" if is_async else "Iterator", either(*body.yields))
    result = either(*body.returns) if body.returns else NOTHING
    return builtin("Promise", awaited(result)) if is_async else result


@reads("return_statement")
def _return(context: Context, node: Node, scope: Scope) -> None:
    if (value := first_part(node)) is not None:
        scope.body.returns.append(shared(context, _returned(context, value, scope)))


def _returned(context: Context, node: Node, scope: Scope) -> Expr:
    if scope.frame.is_named and holds_code(context, literal_in(context, node), scope):
        return InstanceOf(define_object(context, node, scope, scope.parent, scope.body.expected))
    value = context.visit_as(node, scope, scope.body.expected)
    use_given_text(context, node, scope.body.expected, scope)
    use_held_literal(context, node, value, scope, scope.body.expected)
    return value


def _parameters(context: Context, function: Node, scope: Scope, expected: Expr, doc: Doc) -> tuple[Parameter, ...]:
    """Bind the parameters. `expected` is the function type that the place of the function asks for."""
    found: list[Parameter] = []
    for node in field_parts(function, "parameters") or function.children_by_field_name("parameter"):
        if node.type == "assignment_pattern":
            pattern, default = node.named_children[0], child(node, "right")
        else:
            pattern, default = child(node, "pattern") or node, child(node, "value")
        for decorator in node.children_by_field_name("decorator"):
            context.visit(decorator, scope)
        annotation = child(node, "type")
        declared, kind = context.visit(annotation, scope), pattern.type
        if kind == "this":
            scope.frame.this = declared
            continue
        is_rest = kind == "rest_pattern"
        name = context.text(pattern).lstrip(". ") if is_rest or kind == "identifier" else ""
        if doc and declared is None:
            declared = documented_parameter(context, doc, name, len(found), scope)
        if declared is not None or annotation is not None:
            value = declared
            context.visit_as(default, scope, declared)
        else:
            passed = builtin("Array", None) if is_rest else expected and ParameterOf(expected, len(found))
            declared = context.visit_as(default, scope, passed)
            if declared is NOTHING or is_empty_literal(default):
                declared = None
            value = first_known(passed, declared)
        if kind == "identifier":
            scope.names[name] = Binding(shared(context, value))
            widen_if_reassigned(context, pattern, value, scope)
        else:
            destructure(context, pattern, value, scope, bind_local)
        is_marked = node.start_byte < pattern.start_byte and any(mark.type in _PROPERTY_MARKS for mark in node.children)
        if is_marked and scope.frame.class_index:
            owner = scope.frame.class_index
            flags = member_flags(context, node, name) & ~OPTIONAL | context.facts[owner].flags & INTRODUCED
            context.define_field(pattern, owner, node, value, flags, annotation)
        if is_rest:
            found.append(Parameter(name, bounded(declared and Index(declared)), True, "rest"))
        else:
            # JavaScript lets a caller leave out any argument.
            is_optional = context.state.is_javascript or default is not None or is_optional_parameter(context, node)
            found.append(Parameter(name, bounded(declared), is_optional))
    return tuple(found)
