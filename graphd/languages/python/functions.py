"""Functions and methods."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ANNOTATED,
    CONSTRUCTOR,
    ENLISTS,
    FIXTURE,
    INJECTED,
    OVERRIDES,
    PROPERTY,
    READ_ONLY,
    RECEIVER,
    STRUCTURAL,
    TEST,
    TRANSPARENT,
    Parameter,
    Passing,
)
from graphd.facts.expressions import (
    Call,
    ClassOf,
    Defined,
    Expr,
    This,
    builtin,
    either,
    options_of,
)
from graphd.languages.kit import Roles, Table, bounded, child, field_parts, parts
from graphd.languages.python.annotations import annotation
from graphd.languages.python.bindings import bind_local, visibility
from graphd.languages.python.closures import share_with_closures
from graphd.languages.python.fixtures import ask_for_fixtures, fixture_flags, name_fixture
from graphd.languages.python.forwarding import is_transparent, mark_answers
from graphd.languages.python.headers import Header, read_header
from graphd.languages.python.plugins import readers
from graphd.languages.python.state import Context, Scope, inner_scope
from graphd.languages.python.statements import visit_errors
from graphd.languages.python.values import STR, element_of, typing_class
from graphd.languages.python.vocabulary import CONSTRUCTORS

reads = Table()

_TAKE_THE_CLASS: Final = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_FLAGS_BY_DECORATOR: Final = {
    "abstractmethod": ABSTRACT,
    "abstractproperty": ABSTRACT,
    "override": OVERRIDES,
    "property": READ_ONLY,  # unless a setter follows
}
_NO_BODY: Final = re.compile(rb"(?:\.\.\.|\"\"\")\Z")
_SET_UP: Final = r"(?=[a-z])(?i:(async)?(set_?up|tear_?down)(_?(class|method|module|function|TestData))?)"
_ROLES: Final = Roles(names={"test.*": TEST, _SET_UP: FIXTURE})


@reads("function_definition")
def function_definition(
    context: Context, node: Node, scope: Scope, whole: Node | None = None, decorators: Sequence[Node] = ()
) -> None:
    is_method = scope.frame.kind == "class"
    header = read_header(context, node, "method" if is_method else "function", scope, whole or node, decorators)
    if header is None:
        return
    function = context.facts[header.index]
    function.flags |= _test_role(context, header, decorators, scope)
    body = inner_scope(header.scope, "function", header.index)
    parameters = _parameters(context, node, header.scope, body)
    if is_method:
        _make_method(context, header, parameters, body)
        if context.facts[function.parent].flags & STRUCTURAL and _NO_BODY.search(context.bytes_of(node)):
            function.flags |= ABSTRACT
    is_run_by_tests = function.flags & (TEST | INJECTED)
    passed = parameters[1:] if function.flags & RECEIVER else parameters
    if is_run_by_tests:
        own_name = name_fixture(context, header.index, decorators, body) if function.flags & INJECTED else ""
        ask_for_fixtures(context, node, own_name, passed, decorators, body)
    elif is_transparent(context, node, passed):
        function.flags |= TRANSPARENT
    if function.name in ("__getattr__", "__getattribute__"):
        mark_answers(context, node, function.parent)
    body.frame.flow.ever.update(body.names)
    function.detail.parameters = tuple(parameters)
    for name, decorator in zip(header.decorators, reversed(decorators), strict=False):
        for read in readers().decorators.get(name, ()):
            read(context, header.index, parts(decorator)[0])
    returned_type = child(node, "return_type")
    body.body.expected = annotation(context, returned_type, header.scope)
    if returned_type is not None or body.frame.annotated:
        function.flags |= ANNOTATED
    context.postpone(_read_body, context, node, header, body)

    _bind_function(context, header, scope)
    wrapped = header.wrapped
    if isinstance(wrapped, Call) and not (is_method or is_run_by_tests):
        # The name may hold an object, such as a command or a task, that runs the function.
        name = function.name
        if scope.frame.kind == "module":
            wrapped = Defined(context.facts.define(name, "field", scope.parent, visibility(name), wrapped))
        bind_local(context, name, either(scope.frame.flow.read(name), wrapped), scope)


def _test_role(context: Context, header: Header, decorators: Sequence[Node], scope: Scope) -> int:
    if "fixture" in header.decorators:
        return fixture_flags(context, decorators)
    role = _ROLES.of(context.facts[header.index].name)
    return 0 if role == TEST and _is_in_a_function(scope) else role


def _is_in_a_function(scope: Scope | None) -> bool:
    while scope is not None and scope.frame.kind != "function":
        scope = scope.outer
    return scope is not None


def _make_method(context: Context, header: Header, parameters: list[Parameter], body: Scope) -> None:
    """Flag a method, and bind its receiver. A class that is passed as the receiver is taken out of `parameters`."""
    method = context.facts[header.index]
    if method.name in CONSTRUCTORS:
        method.flags |= CONSTRUCTOR
    if method.name == "__init_subclass__":
        context.facts[method.parent].flags |= ENLISTS
    for decorator in header.decorators:
        if decorator.lower().endswith("property") or decorator in ("setter", "deleter", "reify"):
            method.flags |= PROPERTY
        method.flags |= _FLAGS_BY_DECORATOR.get(decorator, 0)
    if (
        not parameters
        or parameters[0].passing not in ("position", "position_only")
        or "staticmethod" in header.decorators
    ):
        return
    first = parameters[0]
    receiver: Expr = This(method.parent)
    if "classmethod" in header.decorators or method.name in _TAKE_THE_CLASS:
        receiver = ClassOf(receiver)
        del parameters[0]
    else:
        method.flags |= RECEIVER
    body.frame.annotated.pop(first.name, None)
    body.names[first.name] = receiver if first.type is None else either(receiver, first.type)


def _bind_function(context: Context, header: Header, scope: Scope) -> None:
    """Overloads add to what the name holds. Their implementation, and a property's setter, leave it as it is."""
    name, overloads = context.facts[header.index].name, context.state.overloads
    value: Expr = Defined(header.index)
    context.state.spellings[value] = name
    earlier = scope.frame.flow.read(name)
    follows_overload = not overloads.isdisjoint(options_of(earlier))
    if "overload" in header.decorators:
        overloads.add(value)
        value = either(earlier, value) if follows_overload else value
    elif follows_overload or (earlier is not None and not {"setter", "deleter"}.isdisjoint(header.decorators)):
        return
    elif "setter" in header.decorators:  # its getter has to be a base's
        context.facts[header.index].flags |= OVERRIDES
    scope.frame.defined.add(name)
    bind_local(context, name, value, scope)


def _parameters(context: Context, function: Node, header: Scope, body: Scope) -> list[Parameter]:
    """Read the parameters, and bind them in `body`."""
    parameters: list[Parameter] = []
    passing: Passing = "position"
    for node in field_parts(function, "parameters"):
        kind = node.type
        if kind == "identifier":
            name = context.text(node)
            parameters.append(Parameter(name, None, False, passing))
            body.names[name] = None
        elif kind == "positional_separator":
            parameters = [replace(parameter, passing="position_only") for parameter in parameters]
        elif kind == "keyword_separator":
            passing = "keyword"
        elif node.named_child_count:
            parameter = _parameter(context, node, passing, header, body)
            parameters.append(parameter)
            if parameter.type is not None:
                body.frame.annotated[parameter.name] = body.names[parameter.name]
            if parameter.passing == "rest":
                passing = "keyword"
    return parameters


def _parameter(context: Context, node: Node, passing: Passing, header: Scope, body: Scope) -> Parameter:
    target = node if node.type.endswith("splat_pattern") else node.named_children[0]
    name = context.text(target).lstrip("* ")
    declared = annotation(context, child(node, "type"), header)
    default_node = child(node, "value")
    default = context.visit(default_node, header)
    if target.type == "list_splat_pattern":
        body.names[name] = builtin("tuple", declared)
        return Parameter(name, declared, True, "rest")
    if target.type == "dictionary_splat_pattern":
        body.names[name] = builtin("dict", STR, declared)
        return Parameter(name, declared, True, "keywords")
    # A default is one of the values that a parameter takes, but says nothing of the others.
    is_telling = default_node is not None and default_node.type in ("call", "identifier", "attribute")
    body.names[name] = declared or (bounded(either(default, None)) if is_telling else None)
    return Parameter(name, declared, default_node is not None, passing)


def _read_body(context: Context, node: Node, header: Header, scope: Scope) -> None:
    """Read a function's body, and work out what a call of the function gives."""
    share_with_closures(context, node, scope)
    context.visit_field(node, "body", scope)
    visit_errors(context, node, scope)
    result, yields = scope.body.expected, scope.body.yields
    is_async = context.source.startswith(b"async", node.start_byte)
    is_inferred = child(node, "return_type") is None
    if is_inferred:
        generator = "AsyncGenerator" if is_async else "Generator"
        result = typing_class(generator, either(*yields)) if yields else either(*scope.body.returns)
    if "fixture" in header.decorators:
        result = element_of(result, is_async) if yields else result
    elif "contextmanager" in header.decorators:
        result = typing_class("ContextManager", element_of(result))
    elif "asynccontextmanager" in header.decorators:
        result = typing_class("AsyncContextManager", element_of(result, is_async=True))
    elif is_async and not yields:
        result = typing_class("Coroutine", None, None, result)
    elif yields and is_inferred and not header.is_plain:
        result = None  # a decorator that drives a generator hides it
    context.facts[header.index].detail.value = bounded(result)
