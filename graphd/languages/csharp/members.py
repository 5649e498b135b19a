"""Methods, constructors, operators, properties and fields."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    FIXTURE,
    IN_CLASS,
    IN_PACKAGE,
    NOT_A_TYPE,
    OVERRIDES,
    PARTIAL,
    PER_CLASS,
    PRIVATE,
    PROPERTY,
    READ_ONLY,
    RECEIVER,
    STATIC,
    SUPPLIED,
    UNREACHABLE,
    WRAPPED,
    Parameter,
)
from graphd.facts.expressions import VALUES, Defined, Expr, InstanceOf, Lookup, Member, Super, This, Unwrap, either
from graphd.languages.csharp.creations import use_constructor, use_constructor_of_base
from graphd.languages.csharp.modifiers import declared_flags, read_modifiers
from graphd.languages.csharp.names import AWAITED, CONVERSION, IMPLEMENTED, INDEXER
from graphd.languages.csharp.state import Context, Modifiers, Scope, TypeName
from graphd.languages.csharp.types import read_type_parameters, visit_type
from graphd.languages.kit import Table, child, field_parts, has_token, parts

reads = Table()

_BY_CONVENTION: Final = re.compile(
    r"Main|Configure\w*|Invoke(?:Async)?|Deconstruct|GetAwaiter|GetResult|OnCompleted|Get(?:Async)?Enumerator"
    r"|MoveNext(?:Async)?|BindAsync|TryParse|ShouldSerialize\w+|PrintMembers|GetPinnableReference"
    r"|Create(?:Web)?HostBuilder|Dispose(?:Async)?|(?:Handle|Consume)(?:Async)?"
    r"|Select(?:Many)?|Where|(?:Group)?Join|GroupBy|(?:Order|Then)By(?:Descending)?|Slice"
)
"""The compiler, ASP.NET and message buses find these by name."""
_MESSAGES: Final = re.compile(r"Awake|Start|Reset|(?:Fixed|Late)?Update|On[A-Z]\w+|(?:Page|Application|Session)_\w+")
"""Unity and Web Forms call these on an heir of their classes, even if they are private."""
_ATTACHED_PROPERTY: Final = re.compile(rb"[GS]et\w+\((?:BindableObject|DependencyObject|AvaloniaObject|UIElement) ")
"""XAML names these without the `Get` or the `Set`."""
_AROUND_EACH_TEST: Final = ("Dispose", "DisposeAsync", "InitializeAsync")
_SIGNS_OF_XUNIT: Final = (b"[Fact", b"[Theory", b"IAsyncLifetime")
_OPERATORS: Final = ("operator_declaration", "conversion_operator_declaration")


@reads("method_declaration", "constructor_declaration", "destructor_declaration", *_OPERATORS)
def read_method(context: Context, node: Node, scope: Scope) -> None:
    kind, owner = node.type, scope.frame
    name_node = child(node, "name") or child(node, "operator") or (child(node, "type") if kind in _OPERATORS else None)
    if name_node is None or name_node.is_missing:
        return
    name = context.text(name_node)
    if kind in _OPERATORS:
        conversion = CONVERSION if has_token(node, "implicit") else "operator explicit"
        name = f"operator {name}" if kind == "operator_declaration" else conversion
    elif kind == "destructor_declaration":
        name = "~" + name
    index = context.facts.define(name, "method" if owner.index else "function", owner.index)
    inner, modifiers, body = read_function(context, node, name_node, index, scope)
    method = context.facts[index]
    method.flags |= _member_flags(context, node, name, modifiers, inner, has_body=body is not None)
    if kind == "constructor_declaration" and not method.flags & PER_CLASS:
        method.flags |= CONSTRUCTOR | UNREACHABLE | (WRAPPED if "SetsRequiredMembers" in modifiers.attributes else 0)
        owner.constructors.append(index)
        _start_constructor(context, node, name_node, inner)
    elif kind != "method_declaration":
        method.flags |= ENTRY | (0 if kind in _OPERATORS else UNREACHABLE)
    elif _is_run_unnamed(context, name_node, method.flags, owner.has_bases):
        method.flags |= ENTRY
    if name in _AROUND_EACH_TEST and any(sign in context.source for sign in _SIGNS_OF_XUNIT):
        method.flags |= FIXTURE
    context.visit_as(body, inner, inner.body.expected)


def _is_run_unnamed(context: Context, name_node: Node, flags: int, has_bases: bool) -> bool:
    name = context.text(name_node)
    if flags & PARTIAL or _BY_CONVENTION.fullmatch(name) or (has_bases and _MESSAGES.fullmatch(name)):
        return True
    is_attached = flags & PER_CLASS and _ATTACHED_PROPERTY.match(context.source, name_node.start_byte)
    return bool(is_attached or (flags & RECEIVER and name == "Add"))  # A collection's initialiser may run that.


def read_function(
    context: Context, node: Node, name: Node, index: int, scope: Scope
) -> tuple[Scope, Modifiers, Node | None]:
    """Reads the heading of a method or a local function, and returns what its body needs."""
    result, body, written = child(node, "returns") or child(node, "type"), child(node, "body"), node.named_children
    end = (child(node, "parameters") if result is None else None) or body
    stop = node.end_byte if end is None else end.start_byte if end == body else end.end_byte
    context.facts.place(index, node, name, context.source[(result or name).start_byte : stop])
    function, inner = context.facts[index], scope.inside(index)
    read_type_parameters(context, written, inner)
    modifiers = read_modifiers(context, written, inner)
    returned = function.detail.value = visit_type(context, result, inner)
    inner.body.expected = Unwrap(returned, AWAITED) if "async" in modifiers.keywords else returned
    listed = child(node, "parameters")
    function.detail.parameters = read_parameters(context, listed, inner)
    first = listed.named_child(0) if listed is not None and listed.named_child_count else None
    if first is not None and any(own.type == "modifier" and own.text == b"this" for own in first.named_children):
        function.flags |= RECEIVER
    return inner, modifiers, body


def _member_flags(context: Context, node: Node, name: str, modifiers: Modifiers, scope: Scope, has_body: bool) -> int:
    """How a member is seen, and how it stands to those of its class's bases and heirs. `scope` is its own."""
    owner, member = scope.frame, context.facts[scope.holder]
    flags = NOT_A_TYPE | declared_flags(modifiers, owner)
    owner.has_tests |= not modifiers.attributes.isdisjoint(("Fact", "Theory"))
    if owner.receiver is not None:
        member.detail.parameters = (Parameter("", owner.receiver), *member.detail.parameters)
        flags |= RECEIVER
    if (flags | member.flags) & RECEIVER:
        context.facts.extended.add(name)
        return flags | STATIC | IN_PACKAGE  # Its namespace decides who can call it.
    named = child(node, "name") or child(node, "parameters")
    before = named.prev_named_sibling if named is not None and owner.has_bases else None
    if before is not None and before.type == "explicit_interface_specifier":
        context.visit(before, scope)
        return flags & ~IN_CLASS | UNREACHABLE | OVERRIDES | PRIVATE
    if owner.is_interface and not has_body and not flags & PER_CLASS:
        return flags | ABSTRACT
    may_implement = (owner.has_bases or owner.is_interface) and not flags & PRIVATE
    return flags | (STATIC if flags & PER_CLASS and not may_implement else 0)


def read_parameters(context: Context, listed: Node | None, scope: Scope) -> tuple[Parameter, ...]:
    """Each is also bound as a local. The grammar leaves the parts of a `params` parameter in the list itself."""
    parameters = []
    for node in () if listed is None else listed.named_children:
        if node.type == "attribute_list":
            context.visit(node, scope)
        elif node.type == "parameter" and (name := child(node, "name")):
            written = node.named_children
            modifiers = read_modifiers(context, written, scope)
            type_ = scope.names[context.text(name)] = visit_type(context, child(node, "type"), scope)
            has_default = has_token(node, "=")
            if has_default:
                context.visit_as(parts(node)[-1], scope, type_)
            parameters.append(Parameter(context.text(name), type_, has_default or "Optional" in modifiers.attributes))
    if listed is not None and (name := child(listed, "name")):
        type_ = scope.names[context.text(name)] = visit_type(context, child(listed, "type"), scope)
        items = type_.arguments if isinstance(type_, InstanceOf) else ()
        parameters.append(Parameter(context.text(name), either(type_, *items), passing="rest"))
    return tuple(parameters)


def _start_constructor(context: Context, node: Node, name: Node, scope: Scope) -> None:
    owner = scope.frame
    written = next((part for part in node.named_children if part.type == "constructor_initializer"), None)
    if written is None or written.child_count < 3:
        if owner.superclass is not None:  # the unwritten `base()`
            use_constructor(context, owner.superclass._replace(node=name), None, scope)
        return
    keyword, arguments = written.children[-2:]
    if keyword.type == "this":
        use_constructor(context, TypeName(owner.name, keyword, Defined(owner.index)), arguments, scope)
    elif owner.superclass is not None:
        use_constructor(context, owner.superclass._replace(node=keyword), arguments, scope)
    else:
        use_constructor_of_base(context, keyword, arguments, scope)


@reads("property_declaration", "event_declaration", "indexer_declaration")
def read_property(context: Context, node: Node, scope: Scope) -> None:
    """One with code is a method that is called by being read. Any other is a field."""
    is_indexer, owner = node.type == "indexer_declaration", scope.frame
    name_node = (
        next((part for part in node.children if part.type == "this"), None) if is_indexer else child(node, "name")
    )
    if name_node is None or name_node.is_missing:
        return
    name, written = INDEXER if is_indexer else context.text(name_node), child(node, "type")
    accessors, value = field_parts(node, "accessors"), child(node, "value")
    has_code = any(child(one, "body") for one in accessors) or (value is not None and not accessors)
    index = context.facts.define(name, "method" if has_code or is_indexer else "field", owner.index)
    member, inner = context.facts[index], scope.inside(index)
    if member.kind == "field":
        context.facts.place_field(index, node, name_node, context.bytes_of(written))
    else:
        signature = context.bytes_of(written) + context.bytes_of(child(node, "parameters"))
        context.facts.place(index, node, name_node, signature)
    modifiers = read_modifiers(context, node.named_children, inner)
    type_ = member.detail.value = inner.body.expected = visit_type(context, written, inner)
    member.detail.parameters = read_parameters(context, child(node, "parameters"), inner)
    member.flags = _member_flags(context, node, name, modifiers, inner, has_code) | _field_flags(modifiers)
    if is_indexer:
        member.flags |= ENTRY
    elif has_code:
        member.flags |= PROPERTY
    else:
        _use_inherited(context, name_node, member.flags, scope)
    if not any(map(_lets_others_set, accessors)):
        member.flags |= READ_ONLY
    for accessor in accessors:
        own = inner.block()
        own.names["value"] = type_
        context.visit_children(accessor, own)
    context.visit_as(value, inner, type_)


def _lets_others_set(accessor: Node) -> bool:
    keywords = {part.text for part in accessor.children if part.type == "modifier" or not part.child_count}
    return b"get" not in keywords and (b"private" not in keywords or b"protected" in keywords)


def _field_flags(modifiers: Modifiers) -> int:
    is_read_only = not modifiers.keywords.isdisjoint(("readonly", "const"))
    return (SUPPLIED if "required" in modifiers.keywords else 0) | (READ_ONLY if is_read_only else 0)


def _use_inherited(context: Context, name: Node, flags: int, scope: Scope) -> None:
    """Only methods have the edge `overrides`. So a class uses the property that a field of its own stands in for."""
    text, owner = context.text(name), scope.frame
    if flags & OVERRIDES and flags & UNREACHABLE != UNREACHABLE:
        context.use(text, Member(Super(owner.index), text, VALUES), scope, name)
    elif owner.has_bases and not flags & IN_CLASS:
        context.use(text, Lookup(IMPLEMENTED, This(owner.index), text), scope, name)


@reads("field_declaration", "event_field_declaration")
def read_fields(context: Context, node: Node, scope: Scope) -> None:
    modifiers, declaration = read_modifiers(context, node.named_children, scope), parts(node)[-1]
    written, flags = child(declaration, "type"), declared_flags(modifiers, scope.frame) | _field_flags(modifiers)
    type_: Expr = visit_type(context, written, scope)
    for declarator in declaration.named_children:
        if declarator.type == "variable_declarator" and (name := child(declarator, "name")):
            index = context.define_field(name, scope.frame.index, node, type_, flags | NOT_A_TYPE, written)
            if node.type == "event_field_declaration":
                _use_inherited(context, name, flags, scope)
            for value in parts(declarator)[1:]:
                context.visit_as(value, scope.inside(index), type_)
