"""Declarations: of variables, fields, prototypes and the other names of types."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    NOT_CALLABLE,
    OPTIONAL,
    PER_CLASS,
    PROTOTYPE,
    SUPPLIED,
    TYPE_ALIAS,
)
from graphd.facts.expressions import (
    TYPES,
    VALUES,
    Call,
    ClassOf,
    Defined,
    Expr,
    Lookup,
)
from graphd.languages import kit
from graphd.languages.c import classes, expressions, functions, names, templates
from graphd.languages.c.declarators import Declarator, take_apart, type_of, value_type_of
from graphd.languages.c.state import Context, Scope
from graphd.languages.c.vocabulary import CALLED, DEFINITION, INSIDE, LOOP, is_built_in

reads = kit.Table()

_READ_BY_THE_LIBRARY: Final = re.compile(r"\w+_type|type|iterator\w*|(?:const_)?(?:pointer|reference)|is_\w+")


@reads("declaration", "field_declaration")
def _declaration(context: Context, node: Node, scope: Scope) -> None:
    written, nodes = kit.child(node, "type"), node.children_by_field_name("declarator")
    if not nodes and written is not None:
        body = kit.child(written, "body") if written.type in ("struct_specifier", "union_specifier") else None
        if body is not None and kit.child(written, "name") is None and not scope.frame.in_function:
            context.visit_children(body, scope)  # its members are those of the scope around it
        else:
            context.visit(written, scope)
    for part in nodes:
        declarator = take_apart(part)
        if scope.frame.in_function:
            _local(context, written, declarator, scope)
        elif declarator.name is None or declarator.name.is_missing or not part.is_named:
            context.visit(written, scope)
        elif (declarator := functions.with_conversion(declarator)).function is not None:
            functions.define_function(context, node, declarator, scope)
        else:
            _variable(context, node, declarator, scope, is_one_of_several=len(nodes) > 1)
    if node.type == "field_declaration" or node.has_error:
        for part in node.named_children:
            if part.type == "bitfield_clause" or part.is_error:
                context.visit(part, scope)


def _held(context: Context, written: Node | None, declarator: Declarator, scope: Scope, is_made: bool) -> Expr:
    """Reads a variable's type and its first value. `is_made`: its constructor runs here."""
    value = declarator.value
    if written is not None and written.type == "placeholder_type_specifier":
        return kit.bounded(context.visit(value, scope))
    if written is None or written.type not in names.NAMES:
        held = type_of(context, declarator, context.visit(written, scope), scope)
        _first_value(context, declarator, held, scope)
        return held
    name = names.read_name(context, written, scope, TYPES)
    held = type_of(context, declarator, name.instance(), scope)
    is_direct = context.state.is_cpp and not declarator.layers and not _is_a_reference(context, declarator)
    if is_direct and value is not None and value.type == "argument_list":
        expressions.construct(context, name, value, scope)
        return held
    if is_direct and is_made and value is None:
        name.use(context, scope, kit.Usage("references", "construct", kit.calling(0).shape))
    else:
        name.use(context, scope, names.MAKES if is_direct else kit.READ)
    _first_value(context, declarator, held, scope)
    return held


def _first_value(context: Context, declarator: Declarator, held: Expr, scope: Scope) -> None:
    if declarator.value is not None:
        if scope.frame.in_function:  # it may name the variable itself, as in `sizeof *p`
            scope.names[context.text(declarator.name)] = held
        context.visit_as(declarator.value, scope, held)


def _is_a_reference(context: Context, declarator: Declarator) -> bool:
    start = declarator.name.start_byte if declarator.name else 0
    return context.source[max(start - 3, 0) : start].rstrip().endswith(b"&")


def _local(context: Context, written: Node | None, declarator: Declarator, scope: Scope) -> None:
    name, function = declarator.name, declarator.function
    if function is not None and context.state.is_cpp and not declarator.layers and _may_be_arguments(function):
        arguments = kit.field_parts(function, "parameters")
        values = tuple([_misread_argument(context, argument, scope) for argument in arguments])
        if written is not None and written.type in names.NAMES:
            type_ = names.read_name(context, written, scope, TYPES)
            type_.use(context, scope, kit.constructing(kit.calling(len(values)).shape), Call(type_.target, values))
            held = type_.instance()
        else:
            held = context.visit(written, scope)
    elif function is not None:  # a prototype, which names what is defined outside
        value_type_of(context, declarator, context.visit(written, scope), scope)
        context.visit(name, scope)
        return
    else:
        held = _held(context, written, declarator, scope, is_made=True)
        if written is not None and context.source.endswith(b"extern ", 0, written.start_byte):
            scope.names.pop(context.text(name), None)
            return
    _bind(context, name, held, scope)


def _bind(context: Context, name: Node | None, held: Expr, scope: Scope) -> None:
    if name is not None and name.type == "structured_binding_declarator":
        for part, member in zip(kit.parts(name), ("first", "second", *[""] * name.named_child_count), strict=False):
            scope.names[context.text(part)] = Lookup(INSIDE, held, member) if held is not None and member else None
    else:
        scope.names[context.text(name)] = held


def _may_be_arguments(function: Node) -> bool:
    """The grammar takes `Lock lock(mutex);` for a prototype."""
    parameters = kit.field_parts(function, "parameters")
    types = [kit.child(parameter, "type") for parameter in parameters]
    return bool(types) and all(type_ is not None and type_.type in names.NAMES for type_ in types)


def _misread_argument(context: Context, node: Node, scope: Scope) -> Expr:
    declarator, value = take_apart(kit.child(node, "declarator")), None
    if (written := kit.child(node, "type")) is not None and written.type in names.NAMES:
        arguments = kit.field_parts(declarator.function, "parameters") if declarator.function else None
        name = names.read_name(context, written, scope, VALUES if arguments is None else CALLED)
        name.use(context, scope, kit.READ if arguments is None else kit.calling(len(arguments)))
        value = name.target if node.named_child_count == 1 else None
    for layer in (*declarator.layers, *filter(None, [declarator.function])):
        context.visit_field(layer, "size", scope)
        for argument in kit.field_parts(layer, "parameters"):
            _misread_argument(context, argument, scope)
    context.visit(declarator.name, scope)
    return value


def _variable(context: Context, node: Node, declarator: Declarator, scope: Scope, is_one_of_several: bool) -> None:
    written, facts = kit.child(node, "type"), context.facts
    if declarator.name is None:
        return
    qualifiers, name = names.split_name(declarator.name)
    name = names.bare(name)
    flags = functions.storage_flags(context, node, name, scope)
    if written is not None and kit.child(written, "body") is not None:
        context.visit(written, scope)  # so that it is defined beside the variable, not inside it
    signature = (b"" if written is None or kit.child(written, "body") else context.bytes_of(written)) + b"*" * len(
        declarator.layers
    )
    first = context.state.first_of(node, scope)
    if facts[scope.parent].kind in ("class", "anonymous"):
        default = kit.child(node, "default_value")
        if default is not None and default.start_byte > name.start_byte:
            declarator = declarator._replace(value=default)
        inner = templates.enter(context, scope.holder, scope) if scope.frame.template else scope
        held = _held(context, written, declarator, inner, is_made=False)
        flags |= (0 if flags & PER_CLASS else SUPPLIED | OPTIONAL) | NOT_CALLABLE * is_built_in(held) * (
            not declarator.layers
        )
        if context.state.is_cpp and not (is_built_in(held) or signature.startswith(b"std::")):
            flags |= ENTRY  # it may be there for what its constructor and destructor do
        index = facts.define(context.text(name), "field", scope.parent, flags & ~PROTOTYPE, held)
        facts.place_field(
            index, name if is_one_of_several else node, name, signature, None if is_one_of_several else first
        )
        return
    parent = classes.qualified_parent(context, qualifiers, scope.parent)
    if declarator.value is not None:
        flags &= ~PROTOTYPE
    index = facts.define(context.text(name), "variable", parent, flags)
    facts.place(index, node, name, signature, first)
    inner = templates.enter(context, index, scope, home=parent if qualifiers else scope.frame.home, flags=0)
    if qualifiers:
        names.read_qualifiers(context, qualifiers, inner)
    held = facts[index].detail.value = _held(context, written, declarator, inner, is_made=not flags & PROTOTYPE)
    if flags & PROTOTYPE:
        context.use(context.text(name), Lookup(DEFINITION, Defined(index), context.text(name)), inner, name, kit.IMPORT)
    elif (
        context.state.is_cpp
        and not is_built_in(held)
        and b"const" not in context.source[node.start_byte : name.start_byte]
    ):
        facts[index].flags |= ENTRY  # its constructor runs, and may register it


@reads("type_definition")
def _typedef(context: Context, node: Node, scope: Scope) -> None:
    written = kit.child(node, "type")
    declarators = [take_apart(part) for part in kit.named_in(node, "declarator")]
    if written is not None and written.type in classes.SPECIFIERS:
        # `typedef struct cart cart;` and `typedef struct { ... } cart;` name one thing.
        tag = context.text(kit.child(written, "name"))
        plain = (own for own in declarators if not own.layers and own.function is None)
        same = next((own for own in plain if tag in ("", context.text(own.name))), None)
        declarators = [own for own in declarators if own is not same]
        if kit.child(written, "body") is not None:
            classes.read_class(context, written, scope, same and same.name, node if same else None)
        elif same is not None and same.name is not None:
            context.state.announced.add(tag)
            names.read_name(context, same.name, scope, TYPES).use(context, scope, kit.IMPORT)
    for declarator in declarators:
        _alias(context, node, declarator, written, scope)
    for part in node.named_children if node.has_error else ():
        if part.is_error:
            context.visit(part, scope)


@reads("alias_declaration")
def _using(context: Context, node: Node, scope: Scope) -> None:
    _alias(context, node, Declarator(kit.child(node, "name"), [], None, None), kit.child(node, "type"), scope)


@reads("concept_definition")
def _concept(context: Context, node: Node, scope: Scope) -> None:
    _alias(context, node, Declarator(kit.child(node, "name"), [], None, None), kit.parts(node)[-1], scope)


def _alias(context: Context, node: Node, declarator: Declarator, written: Node | None, scope: Scope) -> None:
    if (name := declarator.name) is None or name.is_missing:
        context.visit(written, scope)
        return
    text = context.text(name)
    if scope.frame.in_function:
        scope.types[text] = ClassOf(
            kit.bounded(value_type_of(context, declarator, context.visit(written, scope), scope))
        )
        return
    flags = TYPE_ALIAS | scope.frame.flags | context.state.flags_at(node.start_byte)
    if context.facts[scope.parent].kind == "class" and _READ_BY_THE_LIBRARY.fullmatch(text):
        flags |= ENTRY
    index = context.facts.define(text, "type", scope.parent, flags)
    inner = templates.enter(context, index, scope)
    context.facts[index].detail.value = value_type_of(context, declarator, context.visit(written, inner), inner)
    if written is not None and kit.child(written, "body") is not None:
        context.facts.place(index, name, name)
    else:
        context.facts.place(index, node, name, context.bytes_of(written), context.state.first_of(node, scope))


@reads("for_range_loop")
def _for_each(context: Context, node: Node, scope: Scope) -> None:
    inner = scope.block()
    context.visit_field(node, "initializer", inner)
    items, declarator = context.visit_field(node, "right", inner), take_apart(kit.child(node, "declarator"))
    written = kit.child(node, "type")
    if written is not None and written.type == "placeholder_type_specifier":
        held = None if items is None else kit.bounded(Lookup(INSIDE, items, LOOP))
    else:
        held = type_of(context, declarator, context.visit(written, inner), inner)
    _bind(context, declarator.name, held, inner)
    context.visit_field(node, "body", inner)


@reads("condition_clause")
def _condition(context: Context, node: Node, scope: Scope) -> None:
    for part in node.named_children:
        if part.type == "declaration":  # here the value is not inside the declarator
            declarator = take_apart(kit.child(part, "declarator"))._replace(value=kit.child(part, "value"))
            _local(context, kit.child(part, "type"), declarator, scope)
        else:
            context.visit(part, scope)


@reads("template_instantiation")
def _instantiation(context: Context, node: Node, scope: Scope) -> None:
    declarator = take_apart(kit.child(node, "declarator"))
    value_type_of(context, declarator, context.visit_field(node, "type", scope), scope)
    context.visit(declarator.name, scope)
