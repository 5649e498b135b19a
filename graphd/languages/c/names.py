"""Names, plain and qualified, and the types that are written with them."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    ANY_SPACE,
    TYPES,
    VALUES,
    Call,
    Defined,
    Expr,
    InstanceOf,
    Lookup,
    Member,
    Name,
)
from graphd.languages import kit
from graphd.languages.c.state import Context, Scope
from graphd.languages.c.vocabulary import BOOL, CHAR, FLOAT, INT, KEYWORDS, QUALIFIED, QUALIFIER, VOID

reads = kit.Table()

MAKES: Final = kit.Usage("references", "construct")
"""A constructor may run here although no call names it."""
_PRIMITIVES: Final = {"void": VOID, "char": CHAR, "bool": BOOL, "float": FLOAT, "double": FLOAT}
_TEMPLATES: Final = frozenset({"template_type", "template_function", "template_method"})
NAMES: Final = _TEMPLATES | {"identifier", "type_identifier", "qualified_identifier", "field_identifier"}


class Named:
    """A name as it is written, with what it is to be sought as."""

    __slots__ = ("arguments", "is_local", "node", "target", "text")

    def __init__(self, node: Node, text: str, target: Expr, arguments: tuple[Expr, ...], is_local: bool) -> None:
        self.node, self.text, self.target, self.arguments, self.is_local = node, text, target, arguments, is_local

    def use(self, context: Context, scope: Scope, usage: kit.Usage = kit.READ, call: Call | None = None) -> None:
        if not self.is_local:
            context.use(self.text, call or self.target, scope, self.node, usage)

    def instance(self) -> Expr:
        return None if self.target is None else InstanceOf(self.target, self.arguments)


def spelled(context: Context, node: Node) -> str:
    """The last part of a name, as symbols are named."""
    if node.type == "operator_cast":
        return "operator " + "".join(context.text(kit.child(node, "type")).split()).rpartition("::")[2]
    text = context.text(node)
    if node.type not in ("operator_name", "destructor_name"):
        return text
    text = "".join(text.split())
    return text.replace("operator", "operator ", 1) if text[8:9].isalpha() and text[0] != "~" else text


def split_name(node: Node) -> tuple[list[Node | None], Node]:
    """The qualifiers and the last part. None is the global namespace."""
    qualifiers: list[Node | None] = []
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type"):
        inner = kit.child(node, "name") if node.type == "qualified_identifier" else kit.first_part(node)
        if inner is None:
            break
        if node.type == "qualified_identifier":
            qualifiers.append(kit.child(node, "scope"))
        node = inner
    return qualifiers, node


def bare(node: Node) -> Node:
    """Without its template arguments."""
    return (kit.child(node, "name") or node) if node.type in _TEMPLATES else node


def _template_arguments(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    listed = kit.child(node, "arguments") if node.type in _TEMPLATES else None
    return () if listed is None else tuple(context.visit_parts(listed, scope))


def read_qualifiers(context: Context, qualifiers: list[Node | None], scope: Scope) -> Expr:
    """What the last of them names. Each is a use, in case it is a class."""
    base: Expr = None
    for position, node in enumerate(qualifiers):
        if node is None:
            continue
        if node.type in ("decltype", "dependent_name"):
            base = InstanceOf(None)
            context.visit_children(node, scope)
            continue
        text, arguments = context.text(bare(node)), _template_arguments(context, node, scope)
        if not position and (local := scope.find_type(text)) is not None:
            base = InstanceOf(local, arguments)
            continue
        base = Lookup(QUALIFIED, base, text) if position else Name(text, scope.frame.home, TYPES)
        if text != "std":
            context.use(text, Lookup(QUALIFIER, base, text), scope, node)
        if arguments:
            base = InstanceOf(base, arguments)
    return base


def read_name(context: Context, node: Node, scope: Scope, space: int) -> Named:
    """It records the uses inside the name, and leaves that of the name itself to the caller."""
    qualifiers, last = split_name(node)
    arguments, last = _template_arguments(context, last, scope), bare(last)
    text = spelled(context, last)
    if qualifiers:
        base = read_qualifiers(context, qualifiers, scope)
        return Named(last, text, Lookup(QUALIFIED, base, text), arguments, False)
    if (local := scope.find_type(text)) is not None:
        is_a_symbol = type(local) is Defined and context.facts[local.index].is_symbol  # a class inside a function
        return Named(last, text, local, arguments, not is_a_symbol)
    if (declaring := scope.declaring(text)) is not None:  # even for a type, as the grammar takes some values for types
        return Named(last, text, declaring.names[text], arguments, True)
    return Named(last, text, Name(text, scope.frame.home, space), arguments, not text or text in KEYWORDS)


@reads("identifier")
def read_identifier(
    context: Context, node: Node, scope: Scope, usage: kit.Usage = kit.READ, space: int = VALUES
) -> Expr:
    """The commonest node by far, so it has a short way of its own."""
    text = context.text(node)
    if (declaring := scope.declaring(text)) is not None:
        return declaring.names[text]
    target = Name(text, scope.frame.home, space)
    if context.state.is_cpp and scope.find_type(text) is not None:
        return None
    context.use(text, target, scope, node, usage)
    return target


@reads("qualified_identifier", "template_function")
def _qualified(context: Context, node: Node, scope: Scope) -> Expr:
    if split_name(node)[1].type in ("type_identifier", "template_type"):
        return read_type_name(context, node, scope)
    name = read_name(context, node, scope, VALUES)
    name.use(context, scope)
    return name.target


@reads("type_identifier", "template_type")
def read_type_name(context: Context, node: Node, scope: Scope) -> Expr:
    name = read_name(context, node, scope, TYPES)
    name.use(context, scope, MAKES if context.state.is_cpp and _may_be_made(context, node) else kit.READ)
    return name.instance()


def _may_be_made(context: Context, type_: Node) -> bool:
    """A value or a `const` reference is, by a conversion, a copy or a container. A pointer is not."""
    after = context.source[type_.end_byte : type_.end_byte + 3].lstrip()[:1]
    return after != b"*" and (after != b"&" or context.source.endswith(b"const ", 0, type_.start_byte))


@reads("field_identifier")
def _stray_field(context: Context, node: Node, scope: Scope) -> None:
    context.use(context.text(node), Member(None, context.text(node)), scope, node)


@reads("namespace_identifier")
def _stray_qualifier(context: Context, node: Node, scope: Scope) -> None:
    name = context.text(node)
    context.use(name, Lookup(QUALIFIER, Name(name, scope.frame.home, ANY_SPACE), name), scope, node)


@reads("primitive_type", "sized_type_specifier")
def _primitive(context: Context, node: Node, scope: Scope) -> Expr:
    text = context.text(node)
    if text.endswith("_t") and " " not in text:  # the grammar knows `uint8_t`, but a project may define it
        context.use(text, Name(text, scope.frame.home, TYPES), scope, node)
    elif node.named_child_count and (inner := kit.child(node, "type")) is not None and inner.type == "type_identifier":
        context.visit(inner, scope)
    return _PRIMITIVES.get(text, INT)


@reads("decltype", "dependent_type")
def _type_of(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit_operand(node, scope)
