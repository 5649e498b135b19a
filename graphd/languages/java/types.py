"""Types as they are written. Each evaluates to an instance of itself."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import NOTHING, TYPES, Call, Defined, Expr, InstanceOf, Member, Name, builtin, either
from graphd.facts.sites import CallShape, Edge
from graphd.languages.java.names import AS_A_BASE, qualified_type
from graphd.languages.java.state import Context, Scope, TypeName
from graphd.languages.kit import READ, Table, Usage, child, field_parts, parts

reads = Table()
reads.constants({"void_type": NOTHING})

_MAX_DIMENSIONS: Final = 8
_MAX_QUALIFIERS: Final = 40
_CLASS_TYPES: Final = ("type_identifier", "scoped_type_identifier", "generic_type")

PRIMITIVES: Final = {
    name: builtin(f"${name}") for name in ("boolean", "byte", "short", "char", "int", "long", "float", "double")
}


def visit_type(context: Context, node: Node | None, scope: Scope, usage: Usage) -> Expr:
    """Visit a node. If it is a class's name, with or without type arguments, `usage` is that of the class."""
    if usage is READ or node is None or node.type not in _CLASS_TYPES or context.text(node) == "var":
        return context.visit(node, scope)
    return read_class_type(context, node, scope, usage)


@reads("type_identifier")
def read_simple_type(context: Context, node: Node, scope: Scope) -> Expr:
    name = context.text(node)
    if scope.find_type(name):
        return read_class_type(context, node, scope)
    if name == "var":
        return None
    target = Name(name, scope.frame.index, TYPES)
    context.use(name, target, scope, node)
    return InstanceOf(target)


@reads("scoped_type_identifier", "generic_type")
def read_class_type(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    name, arguments = split_type(context, node, scope)
    named = look_up_type(context, name, scope)
    if arguments and usage is READ:  # Its shape counts the type arguments.
        usage = Usage("references", "read", CallShape(len(arguments)))
    use_type(context, named, scope, usage)
    return InstanceOf(named.target, arguments)


def split_type(context: Context, node: Node, scope: Scope) -> tuple[Node, tuple[Expr, ...]]:
    """The name in `@Marked Name<Arguments>`, and the arguments. All but the name is visited."""
    if node.type == "annotated_type":
        *annotations, node = parts(node)
        for annotation in annotations:
            context.visit(annotation, scope)
    if node.type != "generic_type":
        return node, ()
    inner = parts(node)
    return inner[0], tuple(context.visit_parts(inner[-1], scope))


def look_up_type(context: Context, node: Node, scope: Scope) -> TypeName:
    """What `a.b.Outer.Inner` names. This records the use of `Outer`, and leaves that of `Inner` to the caller."""
    if node.type == "type_identifier":  # as nearly all are
        text = context.text(node)
        return TypeName(text, node, scope.find_type(text) or Name(text, scope.frame.index, TYPES))
    nodes = dotted_parts(node)
    if len(nodes) > _MAX_QUALIFIERS:
        return TypeName("", node, None)
    names = [context.text(name) for name in nodes]
    if node.type == "identifier" and "." in names[0]:  # a record pattern's, as `syntax` has it parsed
        names = names[0].split(".")[:_MAX_QUALIFIERS]
        nodes *= len(names)
    first_class, target = 0, None
    is_in_package = False
    if nodes[0].type == "generic_type":  # `Outer<T>.Inner`
        first_class, target = 1, context.visit(nodes[0], scope)
    elif len(names) > 1 and names[0][:1].islower():
        is_in_package = True
        first_class = next((position for position, name in enumerate(names) if name[:1].isupper()), len(names) - 1)
    else:
        target = scope.find_type(names[0]) or Name(names[0], scope.frame.index, TYPES)
    for position in range(first_class, len(names)):
        if is_in_package:
            target = qualified_type(names[: position + 1])
        elif position > 0:
            target = Member(target, names[position], TYPES)
        if position < len(names) - 1:
            context.use(names[position], target, scope, nodes[position])
    return TypeName(names[-1], nodes[-1], target)


def dotted_parts(node: Node) -> list[Node]:
    names = []
    while node.type in ("scoped_type_identifier", "scoped_identifier") and len(inner := parts(node)) > 1:
        names.append(inner[-1])
        node = inner[0]
    return [node, *reversed(names)]


def use_type(context: Context, named: TypeName, scope: Scope, usage: Usage = READ) -> None:
    if not (isinstance(named.target, Defined) and context.facts[named.target.index].kind == "type_parameter"):
        context.use(named.text, named.target, scope, named.node, usage)


def use_constructor(
    context: Context, named: TypeName, scope: Scope, arguments: tuple[Expr, ...] = (), edge: Edge = "references"
) -> None:
    """Record that the code runs one of a class's constructors other than through `new Name(...)`."""
    usage = Usage(edge, "construct", CallShape(len(arguments)))
    context.use(named.text, Call(named.target, arguments, expected=AS_A_BASE), scope, named.node, usage)


@reads("integral_type", "floating_point_type", "boolean_type")
def read_primitive(context: Context, node: Node, scope: Scope) -> Expr:
    return PRIMITIVES.get(context.text(node))


@reads("array_type")
def read_array_type(context: Context, node: Node, scope: Scope) -> Expr:
    return with_dimensions(context, context.visit_field(node, "element", scope), node)


def with_dimensions(context: Context, item: Expr, node: Node) -> Expr:
    """Add the node's brackets to a type. They may also follow the name that is declared, as in `int sizes[]`."""
    dimensions = child(node, "dimensions")
    return item if dimensions is None else array_of(item, context.text(dimensions).count("["))


def array_of(item: Expr, dimensions: int = 1) -> Expr:
    if dimensions > _MAX_DIMENSIONS:
        return None
    for _ in range(dimensions):
        item = builtin("$Array", item)
    return item


@reads("wildcard", "annotated_type")
def read_last_type(context: Context, node: Node, scope: Scope) -> Expr:
    """`? extends T`, `? super T` and `@Marked T` all stand for `T`."""
    found = [context.visit(part, scope) for part in parts(node) if part.type != "super"]
    return found[-1] if found else None


@reads("type_bound", "catch_type")
def read_several_types(context: Context, node: Node, scope: Scope) -> Expr:
    return either(*context.visit_parts(node, scope))


def read_type_parameters(context: Context, declaration: Node, scope: Scope) -> None:
    """All are defined before any bound is read, since a bound may name a later one."""
    bounds = []
    for parameter in field_parts(declaration, "type_parameters"):
        index = None
        for part in parts(parameter):
            if part.type == "type_identifier":
                index = context.facts.define(context.text(part), "type_parameter", scope.holder, UNREACHABLE)
                scope.types[context.text(part)] = Defined(index)
            elif part.type == "type_bound" and index is not None:
                bounds.append((index, part))
    for index, bound in bounds:
        context.facts[index].detail.value = context.visit(bound, scope)


def read_variable(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> tuple[Node | None, Expr]:
    """The name and the type of a parameter or of a pattern's variable. The type is None for `var`."""
    name, written = None, None
    for part in node.named_children:
        kind = part.type
        if kind == "identifier":
            name = part
        elif kind == "variable_declarator":  # `int... sizes`
            name, written = part.children[0], array_of(written)
        elif kind == "dimensions":
            written = array_of(written, context.text(part).count("["))
        else:
            written = visit_type(context, part, scope, usage) or written
    return name, written
