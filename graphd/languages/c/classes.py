"""Structs, unions, classes, enums and namespaces."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    IN_CLASS,
    IN_HEIRS,
    LOCAL,
    NOT_A_TYPE,
    PER_CLASS,
    PRIVATE,
    VARIANT,
    WRAPPED,
    Kind,
)
from graphd.facts.expressions import ANY_SPACE, TYPES, Defined, Expr, InstanceOf, Lookup, Name, This
from graphd.languages import kit
from graphd.languages.c import names, templates
from graphd.languages.c.state import Context, Scope, open_scope, path_of
from graphd.languages.c.vocabulary import AN_ENUM, INT, LEAKS, QUALIFIED, QUALIFIER

reads = kit.Table()

SPECIFIERS: Final = frozenset({"struct_specifier", "union_specifier", "class_specifier", "enum_specifier"})

_ACCESS: Final = {"private": IN_CLASS | PRIVATE, "protected": IN_HEIRS}
_ANY_ACCESS: Final = IN_CLASS | PRIVATE | IN_HEIRS


def qualified_parent(context: Context, qualifiers: list[Node | None], parent: int) -> int:
    """Where `a::b::name` is defined: in an extension for each qualifier, be that a class or a namespace."""
    base: Expr = None
    home = parent
    for position, node in enumerate(qualifiers):
        if node is not None:
            text = context.text(names.bare(node))
            base = Lookup(QUALIFIED, base, text) if position else Name(text, home, TYPES)
            parent = open_scope(context, text, parent, InstanceOf(base))
    return parent


@reads(*SPECIFIERS)
def read_class(
    context: Context, node: Node, scope: Scope, given_name: Node | None = None, whole: Node | None = None
) -> Expr:
    """A `typedef` gives the name of a class that has none, and is then the `whole` of it."""
    name, body, state = kit.child(node, "name"), kit.child(node, "body"), context.state
    if body is None:
        return None if name is None else _announced(context, name, scope, node)
    if node.id in state.classes:  # now it is read as the type of a declarator
        if name is not None:
            names.read_type_name(context, name, scope)
        return state.classes[node.id]
    is_enum, name = node.type == "enum_specifier", name or given_name
    flags = scope.frame.flags | state.flags_at(node.start_byte) | (0 if state.is_cpp else LEAKS)
    if name is None and is_enum:
        _constants(context, body, scope, scope.parent, flags & ~LEAKS, INT)
        state.classes[node.id] = INT
        return INT
    qualifiers: list[Node | None] = []
    if name is None:
        index = context.facts.define("", "anonymous", scope.parent)
    else:
        qualifiers, last = names.split_name(name)
        kind: Kind = "type" if is_enum else "class"
        parent = qualified_parent(context, qualifiers, scope.parent)
        is_specialised = names.bare(last) != last  # whatever uses the template may get it
        index = context.facts.define(context.text(names.bare(last)), kind, parent, flags | ENTRY * is_specialised)
        context.facts.place(index, whole or node, names.bare(last), first=state.first_of(whole or node, scope))
        if scope.frame.in_function:
            scope.types[context.text(name)] = Defined(index)
            context.use(context.text(name), Defined(index), scope, name)
    value = state.classes[node.id] = InstanceOf(Defined(index))
    outer_home = context.facts[index].parent if qualifiers else scope.frame.home
    inner = templates.enter(context, index, scope, home=outer_home, in_function=False, flags=flags & LOCAL)
    if name is not None and name.type != "type_identifier" and name != given_name:
        names.read_name(context, name, inner, TYPES)
    if is_enum:
        context.visit_field(node, "base", inner)
        is_scoped = kit.has_token(node, "class") or kit.has_token(node, "struct")
        _constants(
            context,
            body,
            inner if is_scoped or not scope.frame.in_function else scope,
            index,
            LEAKS * (not is_scoped),
            value,
        )
        return value
    _bases(context, node, index, inner)
    inner.frame = inner.frame._replace(home=index, this=This(index))
    read_members(context, body, inner, _ACCESS["private"] if node.type == "class_specifier" else 0)
    return value


def read_members(context: Context, body: Node, scope: Scope, access: int) -> None:
    scope.frame = scope.frame._replace(flags=scope.frame.flags | access)
    for member in body.named_children:
        if member.type == "access_specifier":
            flags = scope.frame.flags & ~_ANY_ACCESS | _ACCESS.get(context.text(member), 0)
            scope.frame = scope.frame._replace(flags=flags)
        else:
            context.visit(member, scope)


def _announced(context: Context, name: Node, scope: Scope, node: Node) -> Expr:
    """`struct cart`, which may be defined where this file cannot see it."""
    named = names.read_name(context, name, scope, TYPES)
    if named.is_local and scope.find_type(named.text) is None:  # `struct stat *stat`
        named.target, named.is_local = Name(named.text, scope.frame.home, TYPES), False
    context.state.announced.add(named.text)
    if context.facts[scope.parent].kind == "class" and kit.child(node, "base") and not kit.has_token(node, "class"):
        context.state.announced.add(AN_ENUM)
    stands_alone = context.source.startswith(b";", node.end_byte) and not scope.holder
    named.use(context, scope, kit.IMPORT if stands_alone else kit.READ)
    return named.instance()


def _bases(context: Context, node: Node, index: int, scope: Scope) -> None:
    bases = []
    for clause in node.named_children:
        for part in kit.parts(clause) if clause.type == "base_class_clause" else ():
            if part.type in names.NAMES:
                base = names.read_name(context, part, scope, TYPES)
                base.use(context, scope, kit.Usage("inherits", "construct"))
                bases.append(base.instance())
            elif part.type != "access_specifier":
                bases.append(context.visit(part, scope))
    context.facts[index].detail.bases = tuple(bases)


def _constants(context: Context, body: Node, scope: Scope, parent: int, flags: int, value: Expr) -> None:
    is_a_field = context.facts[parent].kind in ("type", "class")
    for part in kit.parts(body):
        if part.type != "enumerator" or (name := kit.child(part, "name")) is None:
            context.visit(part, scope)
            continue
        if is_a_field:
            index = context.define_field(name, parent, part, value, flags | VARIANT | PER_CLASS | NOT_A_TYPE)
        else:
            index = context.define_symbol(name, "variable", parent, part, flags | VARIANT | NOT_A_TYPE)
            context.facts[index].detail.value = value
        if scope.frame.in_function:
            scope.names[context.text(name)] = value
        context.visit_field(part, "value", scope if is_a_field else scope.inside(index))


@reads("namespace_definition")
def _namespace(context: Context, node: Node, scope: Scope) -> None:
    """One that is inline or has no name adds nothing to the ids inside it."""
    name, parent = kit.child(node, "name"), scope.parent
    for part in context.text(name).split("::") if name and not kit.has_token(node, "inline") else ():
        if len(part.split()) == 1:
            parent = open_scope(context, part.strip(), parent)
    inner = scope.block()
    inner.parent = parent
    inner.frame = scope.frame._replace(home=parent, flags=scope.frame.flags | (0 if name else LOCAL))
    context.visit_field(node, "body", inner)


def _dotted(text: str) -> str:
    return "".join(text.split()).removeprefix("::").replace("::", ".")


@reads("namespace_alias_definition")
def _namespace_alias(context: Context, node: Node, scope: Scope) -> None:
    target = _dotted(context.text(kit.parts(node)[-1]))
    context.state.notes["namespace_aliases"][context.text(kit.child(node, "name"))] = target


@reads("using_declaration")
def _using(context: Context, node: Node, scope: Scope) -> None:
    notes, written = context.state.notes, kit.parts(node)
    if not written:
        return
    if kit.has_token(node, "namespace") or kit.has_token(node, "enum"):
        directive = path_of(context, scope.parent), _dotted(context.text(written[-1]))
        notes["directives"] += [directive] * (directive not in notes["directives"])
        return
    name = names.read_name(context, written[-1], scope, ANY_SPACE)
    qualifiers = names.split_name(written[-1])[0]
    in_class = context.facts[scope.parent].kind == "class"
    if in_class and qualifiers and qualifiers[-1] and context.text(names.bare(qualifiers[-1])) == name.text:
        context.facts[scope.parent].flags |= WRAPPED  # it takes its base's constructors
        return
    name.use(context, scope, kit.IMPORT)
    # One inside a function counts for the whole namespace: as a local it would hide the uses that follow.
    parent = scope.parent
    while context.facts[parent].kind not in ("file", "namespace") and not (in_class and parent == scope.parent):
        parent = context.facts[parent].parent
    context.facts.define(name.text, "alias", parent, value=name.target)
    notes["has_aliases"] |= not in_class


@reads("friend_declaration")
def _friend(context: Context, node: Node, scope: Scope) -> None:
    """A function that it declares belongs to the namespace around the class."""
    inner = scope.block()
    while context.facts[inner.parent].kind not in ("file", "namespace"):
        inner.parent = context.facts[inner.parent].parent
    inner.frame = scope.frame._replace(flags=scope.frame.flags & LOCAL)
    for part in kit.parts(node):
        if part.type in names.NAMES:
            name = names.read_name(context, part, scope, TYPES)
            context.state.announced.add(name.text)
            context.use(
                name.text, Lookup(QUALIFIER, name.target, name.text), scope, name.node, kit.Usage("references", "probe")
            )
        else:
            context.visit(part, inner)
