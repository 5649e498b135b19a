"""Types as they are written. Each evaluates to an instance of itself."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import (
    NOTHING,
    PRELUDE,
    TYPES,
    Defined,
    Expr,
    InstanceOf,
    Lookup,
    Member,
    Name,
    RecordOf,
    builtin,
    either,
)
from graphd.languages.csharp.names import MAX_ARITY, ROOT, generic_way
from graphd.languages.csharp.state import Context, Scope, TypeName
from graphd.languages.kit import READ, Table, Usage, child, parts

reads = Table()
reads.constants({"implicit_type": None})

NAMED_TYPES: Final = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})
PRIMITIVES: Final[dict[str, Expr]] = {
    keyword: builtin(name)
    for keyword, _, name in (
        pair.partition(":")
        for pair in "bool:Boolean byte:Byte sbyte:SByte char:Char short:Int16 ushort:UInt16 int:Int32 uint:UInt32"  # noqa: SIM905
        " long:Int64 ulong:UInt64 float:Single double:Double decimal:Decimal string:String object:Object".split()
    )
}
HANDED_OVER: Final = Usage("references", "construct")
"""A type argument or a `typeof`. Whoever gets the class may construct it, as a container does."""
_MAX_QUALIFIERS: Final = 40
_MAX_ARGUMENT_BYTES: Final = 600


def visit_type(context: Context, node: Node | None, scope: Scope, usage: Usage = READ) -> Expr:
    if node is None or node.type not in NAMED_TYPES:
        return context.visit(node, scope)
    named = look_up_type(context, node, scope)
    use_type(context, named, scope, usage)
    return instance_of(named)


def instance_of(named: TypeName) -> Expr:
    if named.text == "dynamic":
        return None
    if named.text == "Expression" and len(named.arguments) == 1 and _is_a_delegate(named.arguments[0]):
        return named.arguments[0]  # A lambda is typed alike for a delegate and for its expression tree.
    return InstanceOf(named.target, named.arguments)


def _is_a_delegate(type_: Expr) -> bool:
    written = type_.type if isinstance(type_, InstanceOf) else None
    return isinstance(written, Lookup | Name) and written.name in ("Func", "Action", "Predicate")


def look_up_type(context: Context, node: Node, scope: Scope, argument_usage: Usage = READ) -> TypeName:
    """What `A.B<C>.D` names. This records the uses of all but the last name, and leaves that one to the caller."""
    if node.type == "identifier":  # as nearly all are
        text = context.text(node)
        return TypeName(text, node, scope.find_type(text) or Name(text, scope.frame.lookup, TYPES))
    names = []
    while node.type == "qualified_name" and (qualifier := child(node, "qualifier")):
        names.append(child(node, "name") or node)
        node = qualifier
    base: Expr = None
    if node.type == "alias_qualified_name":
        base, node = Name(ROOT, PRELUDE), child(node, "name") or node
    named = None
    for part in (node, *reversed(names[:_MAX_QUALIFIERS])):
        if named is not None:
            use_type(context, named, scope)
            base = named.target
        name, arguments = split_name(context, part, scope, argument_usage)
        text = context.text(name)
        target = Name(text, scope.frame.lookup, TYPES) if base is None else Member(base, text, TYPES)
        named = TypeName(text, name, with_arity(target, len(arguments)), arguments)
    assert named is not None
    return named


def split_name(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> tuple[Node, tuple[Expr, ...]]:
    """The name in `Name<Arguments>`, and the arguments, which are visited."""
    if node.type != "generic_name":
        return node, ()
    name, *_, listed = node.children
    if listed.end_byte - listed.start_byte > _MAX_ARGUMENT_BYTES:  # Only `visit` limits the depth.
        return name, (None,) * len(context.visit_parts(listed, scope))
    arguments = tuple([visit_type(context, part, scope, usage) for part in parts(listed)])
    return name, arguments or (None,) * (context.bytes_of(listed).count(b",") + 1)


def with_arity(target: Name | Member, arity: int) -> Expr:
    return Lookup(generic_way(min(arity, MAX_ARITY)), target, target.name) if arity else target


def use_type(context: Context, named: TypeName, scope: Scope, usage: Usage = READ) -> None:
    if type(named.target) is not Defined:
        context.use(named.text, named.target, scope, named.node, usage)


@reads("qualified_name", "alias_qualified_name")
def read_qualified_name(context: Context, node: Node, scope: Scope) -> Expr:
    """In an expression, it stands ahead of a dot."""
    named = look_up_type(context, node, scope)
    use_type(context, named, scope)
    return named.target


@reads("predefined_type")
def read_primitive(context: Context, node: Node, scope: Scope) -> Expr:
    keyword = context.text(node)
    return NOTHING if keyword == "void" else PRIMITIVES.get(keyword)


@reads("nullable_type", "ref_type", "scoped_type", "pointer_type")
def read_marked_type(context: Context, node: Node, scope: Scope) -> Expr:
    return visit_type(context, child(node, "type"), scope)


@reads("function_pointer_type", "function_pointer_parameter", "explicit_interface_specifier", "union_case_list")
def read_listed_types(context: Context, node: Node, scope: Scope) -> None:
    for part in parts(node):
        visit_type(context, part, scope)


@reads("array_type")
def read_array_type(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "rank", scope)
    return array_of(visit_type(context, child(node, "type"), scope))


def array_of(item: Expr) -> Expr:
    return builtin("__Array", item)


@reads("tuple_type")
def read_tuple_type(context: Context, node: Node, scope: Scope) -> Expr:
    items = parts(node)
    return tuple_of(
        [context.text(child(item, "name")) for item in items],
        [visit_type(context, child(item, "type"), scope) for item in items],
    )


def tuple_of(names: list[str], values: list[Expr]) -> Expr:
    return RecordOf(tuple([name or f"Item{position}" for position, name in enumerate(names, 1)]), tuple(values))


def read_type_parameters(context: Context, parts_of_declaration: list[Node], scope: Scope) -> None:
    """They stand ahead of their constraints, which may name any of them."""
    for part in parts_of_declaration:
        if part.type == "type_parameter_list":
            for name in (context.text(child(parameter, "name")) for parameter in parts(part)):
                scope.types[name] = Defined(context.facts.define(name, "type_parameter", scope.holder, UNREACHABLE))
        elif part.type == "type_parameter_constraints_clause" and (clause := parts(part)):
            written = [found for one in clause[1:] if (found := child(one, "type"))]
            bounds = [visit_type(context, bound, scope) for bound in written]
            if bounds and isinstance(parameter := scope.types.get(context.text(clause[0])), Defined):
                context.facts[parameter.index].detail.value = either(*bounds)
