"""Classes, interfaces, objects and enums, and the members of those and of a file."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    INTRODUCED,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    OPTIONAL,
    PER_CLASS,
    PRIVATE,
    READ_ONLY,
    SEALED,
    SUPPLIED,
    TEST,
    UNREACHABLE,
    VARIANT,
    WRAPPED,
    Parameter,
)
from graphd.facts.expressions import NOTHING, Call, Defined, Expr, InstanceOf, This, builtin
from graphd.facts.sites import Edge
from graphd.languages.kit import INHERIT, Table, Usage, child, first_part, has_token, parts
from graphd.languages.kotlin.calls import read_arguments
from graphd.languages.kotlin.functions import bind_parameter, define_constructor, read_parameters
from graphd.languages.kotlin.modifiers import declared_flags, read_modifiers
from graphd.languages.kotlin.names import COMPANION, DATA, INVOKE, SINGLETON
from graphd.languages.kotlin.properties import property_flags, read_property, use_overridden
from graphd.languages.kotlin.state import Context, Frame, Scope, name_of, part_of, parts_of, value_after
from graphd.languages.kotlin.syntax import members_of
from graphd.languages.kotlin.types import TYPE_KINDS, read_type_parameters, read_user_type, split_type

reads = Table()

_SPECS: Final = re.compile(rb"[:,]\s*\w+Spec\(")
"""The base of a class of Kotest's, whose tests are lambdas. The class is run as a whole."""
_ANY: Final = builtin("Any")


@reads("class_declaration", "object_declaration", "companion_object")
def _class(context: Context, node: Node, scope: Scope) -> Expr:
    found = {part.type: part for part in node.children}
    name_node = child(node, "name") or found.get("companion")
    if name_node is None or name_node.is_missing:
        return None
    name, parent = "Companion" if name_node.type == "companion" else name_of(context, name_node), scope.parent
    body = found.get("class_body") or found.get("enum_class_body") or _misread_body(found.get("delegation_specifiers"))
    index = context.facts.define(name, "interface" if "interface" in found else "class", parent)
    signature = context.source[name_node.start_byte : node.end_byte if body is None else body.start_byte]
    package = b"" if parent else context.state.package.encode()  # It is part of the class's name.
    context.facts.place(index, node, name_node, signature + package)
    is_local = parent != scope.frame.owner
    if is_local:
        scope.frame = scope.frame._replace(names_from=parent)

    definition, header = context.facts[index], scope.inside(index)
    modifiers = read_modifiers(context, node, header)
    keywords = modifiers.keywords
    definition.flags = ONLY_A_TYPE | INTRODUCED | declared_flags(context, modifiers, name, parent)
    definition.flags |= 0 if is_local or "inner" in keywords else PER_CLASS
    definition.flags |= SEALED if "sealed" in keywords else 0
    if "interface" in found or not keywords.isdisjoint(("abstract", "sealed")):
        definition.flags |= ABSTRACT
    read_type_parameters(context, node, found.get("type_parameters"), header)
    members = members_of(body)
    primary = found.get("primary_constructor")
    parameters = parts_of(primary and part_of(primary, "class_parameters"), "class_parameter")
    inner = _inside(context, header, index, [*parameters, *members])
    _define_marks(context, node.type, keywords, index)

    initialising = inner.block()
    if primary is not None:
        is_injected = bool(parameters and definition.flags & ENTRY) and "data" not in keywords
        has_others = any(member.type == "secondary_constructor" for member in members)
        _read_primary_constructor(context, primary, parameters, initialising, is_injected or has_others)
    # The bases are named outside the class, and are passed its constructor's parameters.
    header.names = initialising.names
    bases, superclass = _read_bases(context, found.get("delegation_specifiers"), header, body)
    header.names = {}
    enum = [builtin("Enum", InstanceOf(Defined(index)))] if "enum" in keywords else []
    definition.detail.bases = (*bases, *enum, _ANY)
    if _SPECS.search(signature) and b"io.kotest" in context.source and not definition.flags & ABSTRACT:
        definition.flags |= TEST
    read_members(context, members, inner, initialising, superclass)
    if "fun" in found:
        _define_invoke(context, index)
    return NOTHING


def _inside(context: Context, header: Scope, index: int, members: list[Node]) -> Scope:
    declaring = (part_of(one, "variable_declaration") if one.type == "property_declaration" else one for one in members)
    variables = (
        one for one in declaring if one is not None and one.type in ("variable_declaration", "class_parameter")
    )
    properties = [name_of(context, part_of(one, "identifier")) for one in variables if _is_a_property(one)]
    receivers = (This(index), *header.frame.receivers) if header.frame.receivers else ()
    inner = header.inside(index, Frame(index, index, This(index), receivers, frozenset(properties)))
    inner.types[f"@{context.facts[index].name}"] = This(index)
    return inner


def _is_a_property(node: Node) -> bool:
    return node.type != "class_parameter" or any(token.type in ("val", "var") for token in node.children)


def _define_marks(context: Context, kind: str, keywords: frozenset[str], index: int) -> None:
    facts = context.facts
    if kind != "class_declaration":
        facts.define(SINGLETON, "field", index, ONLY_A_VALUE | PER_CLASS, InstanceOf(Defined(index)))
    if kind == "companion_object":
        facts[index].flags |= ENTRY  # Its members are reached without its name.
        facts.define(COMPANION, "alias", facts[index].parent, value=Defined(index))
    if "data" in keywords:
        facts.define(DATA, "alias", index, value=Defined(index))


def _define_invoke(context: Context, interface: int) -> None:
    """A lambda can stand for the one abstract method of a `fun interface`."""
    own = enumerate(context.facts.definitions[interface + 1 :], interface + 1)
    for index, method in list(own):
        if method.parent == interface and method.kind == "method" and method.flags & ABSTRACT and method.name != INVOKE:
            context.facts.define(INVOKE, "alias", interface, value=Defined(index))


def _misread_body(specifiers: Node | None) -> Node | None:
    """The grammar takes the body after `by delegate` for a lambda that is passed to the delegate."""
    node = specifiers
    for kind in (
        "delegation_specifier",
        "explicit_delegation",
        "call_expression",
        "annotated_lambda",
        "lambda_literal",
    ):
        node = node.named_children[-1] if node is not None and node.named_child_count else None
        if node is None or node.type != kind:
            return None
    return node


def _read_primary_constructor(
    context: Context, node: Node, written: list[Node], scope: Scope, is_a_symbol: bool
) -> None:
    """Its parameters are the class's own. It is a symbol only beside other constructors, or for a framework to call."""
    owner, listed = context.facts[scope.frame.owner], part_of(node, "class_parameters")
    constructor = define_constructor(context, node, listed, scope).holder if is_a_symbol else None
    if constructor is None:
        annotations = read_modifiers(context, node, scope).annotations
        owner.flags |= OPTIONAL if "JvmOverloads" in annotations else 0
        owner.flags |= ENTRY if not annotations.isdisjoint(("Inject", "Autowired", "JsonCreator")) else 0
    owner.detail.parameters = tuple([_read_class_parameter(context, one, scope) for one in written])
    if constructor is not None:
        context.facts[constructor].detail.parameters = owner.detail.parameters


def _read_class_parameter(context: Context, node: Node, scope: Scope) -> Parameter:
    name_node, default = part_of(node, "identifier"), value_after(node, "=")
    type_node = next((part for part in node.named_children if part.type in TYPE_KINDS), None)
    name, modifiers = name_of(context, name_node), read_modifiers(context, node, scope)
    written = context.visit(type_node, scope)
    context.visit_as(default, scope, written)
    parameter = bind_parameter(name, written, "vararg" in modifiers.keywords, scope, default is not None)
    if name_node is not None and _is_a_property(node):
        owner = scope.frame.owner
        flags = property_flags(context, modifiers, name, owner, True, has_token(node, "val"))
        flags |= SUPPLIED | (OPTIONAL if default else 0)
        index = context.facts.define(name, "field", owner, flags, scope.names[name])
        context.facts.place_field(index, node, name_node, context.bytes_of(type_node))
        use_overridden(context, index, name_node, scope)
        del scope.names[name]  # Later code means the property.
    return parameter


def _read_bases(
    context: Context, listed: Node | None, scope: Scope, body: Node | None
) -> tuple[list[Expr], list[Node]]:
    """Returns the bases, and the written names of those whose constructor the header does not call."""
    bases: list[Expr] = []
    uncalled: list[Node] = []
    for specifier in parts_of(listed, "delegation_specifier"):
        for part in parts(specifier):
            kind = part.type
            written = part if kind == "user_type" else part_of(part, "user_type")
            if written is None or kind not in ("user_type", "constructor_invocation", "explicit_delegation"):
                value = context.visit(part, scope)
                bases += [] if kind == "annotation" else [value]
                continue
            bases.append(read_user_type(context, written, scope, INHERIT))
            if kind == "constructor_invocation":
                _call_constructor(context, written, part_of(part, "value_arguments"), scope)
            elif kind == "explicit_delegation":
                context.facts[scope.holder].flags |= WRAPPED  # The delegate supplies the members that it lacks.
                delegate = value_after(part, "by")
                has_body = delegate is not None and body is not None and body.start_byte < delegate.end_byte
                context.visit(first_part(delegate) if delegate and has_body else delegate, scope)
            else:
                uncalled.append(written)
    return bases, uncalled


def _call_constructor(
    context: Context, written: Node, listed: Node | None, scope: Scope, at: Node | None = None
) -> None:
    with context.facts.uses.muted():
        target, name, type_arguments = split_type(context, written, scope)
    if name is not None:
        _construct(
            context, name_of(context, name), Call(target, type_arguments=type_arguments), at or name, listed, scope
        )


def _construct(context: Context, name: str, called: Call, at: Node, listed: Node | None, scope: Scope) -> None:
    call, usage = read_arguments(context, scope, called.callee, listed, None, called.type_arguments)
    # As in Java, `this(...)`, `super(...)` and an enum's entry only reference the class, which they do not name.
    edge: Edge = "calls" if name_of(context, at) == name else "references"
    context.use(name, call, scope, at, Usage(edge, "construct", usage.shape))


def read_members(context: Context, members: list[Node], scope: Scope, initialising: Scope, bases: list[Node]) -> None:
    """Of a class or a file."""
    for member in members:
        kind = member.type
        if kind == "property_declaration":
            read_property(context, member, scope, initialising)
        elif kind == "anonymous_initializer":
            context.visit(member, initialising)
        elif kind == "secondary_constructor":
            _read_secondary_constructor(context, member, scope, bases)
        elif kind == "enum_entry":
            _read_enum_entry(context, member, scope)
        else:
            context.visit(member, scope)


def _read_secondary_constructor(context: Context, node: Node, scope: Scope, bases: list[Node]) -> None:
    listed, owner = part_of(node, "function_value_parameters"), scope.frame.owner
    inner = define_constructor(context, node, listed, scope)
    context.facts[inner.holder].detail.parameters = tuple(read_parameters(context, listed, inner))
    if (delegation := part_of(node, "constructor_delegation_call")) is not None:
        arguments = part_of(delegation, "value_arguments")
        if has_token(delegation, "this"):
            _construct(context, context.facts[owner].name, Call(Defined(owner)), delegation, arguments, inner)
        elif bases:  # By custom the superclass comes ahead of the interfaces.
            _call_constructor(context, bases[0], arguments, inner, delegation)
        else:
            context.visit(arguments, inner)
    context.visit(part_of(node, "block"), inner)


def _read_enum_entry(context: Context, node: Node, scope: Scope) -> None:
    name, owner = part_of(node, "identifier"), scope.frame.owner
    if name is None:
        return
    enum = context.facts[owner]
    flags = ONLY_A_VALUE | VARIANT | PER_CLASS | READ_ONLY | INTRODUCED | enum.flags & PRIVATE
    index = context.facts.define(name_of(context, name), "field", owner, flags, InstanceOf(Defined(owner)))
    context.facts.place_field(index, node, name)
    inner = scope.inside(index)
    read_modifiers(context, node, inner)
    _construct(context, enum.name, Call(Defined(owner)), name, part_of(node, "value_arguments"), inner)
    if (body := part_of(node, "class_body")) is not None:
        enum.flags |= ABSTRACT
        header = _anonymous(context, inner)
        context.facts[header.holder].detail.bases = (InstanceOf(Defined(owner)),)
        context.use(enum.name, Defined(owner), header, body, INHERIT)
        _read_anonymous_body(context, body, header)


@reads("object_literal")
def _object_literal(context: Context, node: Node, scope: Scope) -> Expr:
    header, listed = _anonymous(context, scope), part_of(node, "delegation_specifiers")
    body = part_of(node, "class_body") or _misread_body(listed)
    context.facts[header.holder].detail.bases = (*_read_bases(context, listed, header, body)[0], _ANY)
    _read_anonymous_body(context, body, header)
    return This(header.holder)


def _anonymous(context: Context, scope: Scope) -> Scope:
    return scope.inside(context.facts.define("", "anonymous", scope.holder, UNREACHABLE | PRIVATE))


def _read_anonymous_body(context: Context, body: Node | None, header: Scope) -> None:
    members = members_of(body)
    inner = _inside(context, header, header.holder, members)
    read_members(context, members, inner, inner, [])
