"""Functions, methods and closures."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    FIXTURE,
    IN_CLASS,
    IN_HEIRS,
    INTRODUCED,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    OPTIONAL,
    OVERRIDES,
    PER_CLASS,
    PRIVATE,
    READ_ONLY,
    STATIC,
    TEST,
    WRAPPED,
    Parameter,
)
from graphd.facts.expressions import (
    CALLABLES,
    FILE,
    NOTHING,
    Call,
    Expr,
    Lambda,
    Member,
    ParameterOf,
    Super,
    builtin,
    either,
    first_known,
    options_of,
)
from graphd.facts.names import words
from graphd.languages import kit
from graphd.languages.php.attributes import read_attributes
from graphd.languages.php.docblocks import Docblock, docblock_of
from graphd.languages.php.names import declare
from graphd.languages.php.state import Context, Frame, Scope, function_scope
from graphd.languages.php.types import ANY_ARRAY
from graphd.languages.php.vocabulary import CONSTRUCTOR_NAME, array_of

_MODIFIERS: Final = {
    "private": IN_CLASS | PRIVATE,
    "protected": IN_HEIRS,
    "static": PER_CLASS,
    "abstract": ABSTRACT,
    "final": READ_ONLY,
}
_ROLES: Final = kit.Roles(
    names={
        r"test\w*": TEST,
        r"setUp|tearDown|setUpBeforeClass|tearDownAfterClass|assertP(?:re|ost)Conditions": FIXTURE,
        CONSTRUCTOR_NAME: CONSTRUCTOR,
        r"__\w+|stream_\w+": ENTRY,
    }
)
_RUN_BY_INTERFACES: Final = words(
    b"count getIterator current key next rewind valid offsetGet offsetSet offsetExists offsetUnset jsonSerialize"
)
_NOT_IN_A_SIGNATURE: Final = re.compile(rb"\b(?:public|protected|private|readonly)\s")

reads = kit.Table()


def modifier_flags(context: Context, declaration: Node) -> int:
    flags = 0
    for part in declaration.named_children:
        if part.type.endswith("_modifier"):
            flags |= _MODIFIERS.get(context.text(part).lower(), 0)
    return flags


def conditional_flags(declaration: Node) -> int:
    """What is declared under an `if` is often a stand-in for something that PHP or a library may have."""
    parent = declaration.parent
    if parent is not None and parent.type == "compound_statement":
        parent = parent.parent
    return 0 if parent is None or parent.type in ("program", "namespace_definition") else OPTIONAL


@reads("function_definition")
def _function(context: Context, node: Node, scope: Scope) -> None:
    if name := kit.child(node, "name"):
        declare(context, context.text(name))
        outer = scope.inside(frame=Frame(scope.frame.flow))
        index = context.facts.define(context.text(name), "function", FILE, ONLY_CALLABLE | conditional_flags(node))
        _read_named(context, node, name, index, outer, None)


@reads("method_declaration")
def _method(context: Context, node: Node, scope: Scope) -> None:
    name, owner = kit.child(node, "name"), scope.frame.owner
    if name is None or owner is None:
        return
    text = context.text(name)
    flags = ONLY_CALLABLE | modifier_flags(context, node) | _ROLES.of(text)
    if kit.child(node, "body") is None:
        flags |= ABSTRACT
    if owner.has_bases and text in _RUN_BY_INTERFACES:
        flags |= ENTRY
    if flags & IN_CLASS and not flags & (CONSTRUCTOR | ABSTRACT):
        flags |= INTRODUCED | (0 if owner.is_trait or owner.has_traits else STATIC)
    index = context.facts.define(text, "method", owner.index, flags)
    inherits = owner.has_bases and not flags & (CONSTRUCTOR | IN_CLASS)
    _read_named(context, node, name, index, scope, Member(Super(owner.index), text, CALLABLES) if inherits else None)
    definition = context.facts[index]
    # Anything may be named like a test. Only an heir of PHPUnit's class, or a trait of one, has any.
    if definition.flags & (IN_CLASS | IN_HEIRS | ABSTRACT) or not (owner.has_bases or owner.is_trait):
        definition.flags &= ~TEST
    if not (context.state.may_hold_tests and (owner.has_bases or owner.is_trait)):
        definition.flags &= ~(TEST | FIXTURE)
    if owner.is_trait:  # what it overrides depends on the class that uses it
        definition.flags &= ~OVERRIDES


def _read_named(context: Context, node: Node, name: Node, index: int, scope: Scope, overridden: Expr) -> None:
    """A method inherits the docblock of the one that it overrides."""
    inner, definition = function_scope(context, scope, index), context.facts[index]
    docblock = docblock_of(context, node, inner)
    listed, result, body = kit.child(node, "parameters"), kit.child(node, "return_type"), kit.child(node, "body")
    signature = (
        context.bytes_of(listed) + context.bytes_of(result) + (b"static" if definition.flags & PER_CLASS else b"")
    )
    if definition.flags & CONSTRUCTOR:
        signature = _NOT_IN_A_SIGNATURE.sub(b"", signature)
    context.facts.place(index, node, name, signature, docblock.start)
    definition.flags |= docblock.flags | read_attributes(context, node, inner)
    definition.detail.parameters = read_parameters(context, listed, inner, docblock, overridden)
    declared = context.visit(result, inner)
    context.visit(body, inner)
    if body is not None and context.spells(body, b"func_get_arg"):
        definition.flags |= WRAPPED
        definition.detail.parameters += (Parameter("", passing="rest"),)
    if docblock.returns is not None or not _says_little(declared):
        definition.detail.value = first_known(docblock.returns, declared)
    else:
        inferred = _result(inner) if body is not None and (declared is None or inner.body.returns) else None
        definition.detail.value = first_known(overridden and Call(overridden), inferred, declared)


def _says_little(declared: Expr) -> bool:
    return declared is None or ANY_ARRAY in options_of(declared)


def _result(scope: Scope) -> Expr:
    if scope.body.yields:
        return kit.bounded(builtin("Generator", None, either(*scope.body.yields)))
    return kit.bounded(either(*scope.body.returns)) if scope.body.returns else None


def read_parameters(
    context: Context, listed: Node | None, scope: Scope, docblock: Docblock, expected: Expr
) -> tuple[Parameter, ...]:
    """Binds them as locals. `expected` is a function whose parameters stand for those that have no type."""
    found: list[Parameter] = []
    for position, node in enumerate(kit.parts(listed) if listed else ()):
        variable = kit.child(node, "name")
        if variable is None:
            continue
        name, written = context.text(variable).lstrip("&$ "), kit.child(node, "type")
        default = kit.child(node, "default_value")
        flags = read_attributes(context, node, scope)
        declared, documented = context.visit(written, scope), docblock.variables.get(name)
        context.visit(default, scope)
        value = first_known(documented, declared)
        if node.type == "property_promotion_parameter":
            value = _promote(context, node, variable, scope, value, flags)
        is_rest = node.type == "variadic_parameter"
        found.append(Parameter(name, value, default is not None, "rest" if is_rest else "position"))
        if is_rest:  # it also takes the arguments by name that are left over
            found.append(Parameter(name, value, passing="keywords"))
        elif expected is not None and documented is None and _says_little(declared):
            value = first_known(ParameterOf(expected, position), declared)
        scope.frame.flow.assign(name, array_of(value) if is_rest else kit.bounded(value))
    return tuple(found)


def _promote(context: Context, node: Node, variable: Node, scope: Scope, value: Expr, flags: int) -> Expr:
    value = first_known(next(iter(docblock_of(context, node, scope).variables.values()), None), value)
    name = variable.named_descendant_for_byte_range(variable.end_byte - 1, variable.end_byte)
    if (owner := scope.frame.owner) and name:
        flags |= ONLY_A_VALUE | modifier_flags(context, node) & ~READ_ONLY
        context.define_field(name, owner.index, node, value, flags, kit.child(node, "type"))
    read_hooks(context, node, scope)
    return value


def read_hooks(context: Context, declaration: Node, scope: Scope) -> None:
    """The code that runs when a property is read or set."""
    last = declaration.named_child(declaration.named_child_count - 1)
    for hook in kit.parts(last) if last is not None and last.type == "property_hook_list" else ():
        inner = function_scope(context, scope)
        read_parameters(context, kit.child(hook, "parameters"), inner, Docblock(), None)
        context.visit_field(hook, "body", inner)


@reads("anonymous_function", "arrow_function")
def read_closure(context: Context, node: Node, scope: Scope) -> Expr:
    inner, flow = function_scope(context, scope), scope.frame.flow
    if node.type == "arrow_function":
        inner.frame.flow.narrow(flow.known_of(sorted(words(context.bytes_of(node)))))
    references = []
    for clause in node.named_children:
        for captured in kit.parts(clause) if clause.type == "anonymous_function_use_clause" else ():
            name = context.text(captured).lstrip("&$ ")
            inner.names[name] = either(flow.read(name), None) if captured.type == "by_ref" else flow.read(name)
            references += [name] if captured.type == "by_ref" else []
    read_attributes(context, node, inner)
    parameters = read_parameters(context, kit.child(node, "parameters"), inner, Docblock(), context.expected(node))
    declared, value = context.visit_field(node, "return_type", inner), context.visit_field(node, "body", inner)
    for name in references:
        flow.assign(name, kit.bounded(either(flow.read(name), inner.frame.flow.ever.get(name, NOTHING))))
    inferred = kit.bounded(value) if node.type == "arrow_function" else _result(inner)
    return Lambda(tuple([parameter.type for parameter in parameters]), first_known(declared, inferred))
