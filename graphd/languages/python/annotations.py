"""Type annotations, as the instances that they describe."""

from typing import Final

from tree_sitter import Node, Parser

from graphd.facts.expressions import NOTHING, ClassOf, Expr, InstanceOf, Lambda, This, TupleOf, builtin, either
from graphd.languages.kit import READ, Usage, parts
from graphd.languages.python.names import last_name, origin_of, visit_used
from graphd.languages.python.state import GRAMMAR, Context, Scope

_MAX_DEPTH: Final = 30
_WRAPPERS: Final = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"})
_COMMON_WORDS: Final = frozenset({"Any", "Callable", "Literal", "Optional", "Tuple", "Type", "Union"})
"""Special forms whose names a project may well use for classes of its own."""
_SPECIAL_FORMS: Final = _WRAPPERS | _COMMON_WORDS | {"Self", "TypeGuard", "TypeIs", "TypeAlias", "tuple", "type"}


def special_form(context: Context, node: Node) -> str:
    """Which of typing's special forms the node names, if any."""
    name = last_name(context, node)
    if name not in _SPECIAL_FORMS:
        return ""
    if origin := origin_of(context, node):
        is_standard = any(word in origin for word in ("typing", "collections", "compat"))
        return name if is_standard or name not in _COMMON_WORDS else ""
    is_own = context.text(node).partition(".")[0] in context.state.module.defined
    return "" if is_own and name != "tuple" else name


def annotation(context: Context, node: Node | None, scope: Scope, depth: int = 0) -> Expr:
    if node is None:
        return None
    if depth <= _MAX_DEPTH:
        kind = node.type
        if kind in ("identifier", "attribute"):
            return _plain(context, node, scope)
        if kind == "none":
            return NOTHING
        inner = parts(node)
        if kind in ("type", "parenthesized_expression") and inner:
            return annotation(context, inner[0], scope, depth + 1)
        if kind in ("union_type", "binary_operator"):
            return either(*_annotations(context, inner, scope, depth))
        if kind == "subscript" and inner:
            return generic(context, inner[0], inner[1:], scope, READ, depth)
        if kind == "generic_type" and len(inner) == 2:
            return generic(context, inner[0], parts(inner[1]), scope, READ, depth)
        if kind == "string" and len(inner) == 3:  # the opening quote, the content and the closing quote
            return annotation(context, _parse_quoted(context, inner[1]), scope, depth + 1)
    context.visit(node, scope)
    return None


def _annotations(context: Context, nodes: list[Node], scope: Scope, depth: int) -> tuple[Expr, ...]:
    return tuple([annotation(context, node, scope, depth + 1) for node in nodes])


def _plain(context: Context, node: Node, scope: Scope) -> Expr:
    form, named = special_form(context, node), context.visit(node, scope)
    if form == "Self":
        return None if scope.frame.class_index is None else This(scope.frame.class_index)
    if form == "Tuple":
        return builtin("tuple")
    return InstanceOf(named) if named is not None and form in ("", "tuple") else None


def _parse_quoted(context: Context, content: Node) -> Node | None:
    root = Parser(GRAMMAR, included_ranges=[content.range]).parse(context.source).root_node
    statements = root.named_children
    if root.has_error or len(statements) != 1 or statements[0].type != "expression_statement":
        return None
    return statements[0].named_children[0]


def generic(context: Context, head: Node, items: list[Node], scope: Scope, usage: Usage, depth: int = 0) -> Expr:
    """The type `head[items]`."""
    form, named = special_form(context, head), visit_used(context, head, scope, usage)
    items = [item.named_children[0] if item.type == "type" and item.named_children else item for item in items]
    if form == "Literal" or not items:
        # Strings are not told apart, so none is seen to fit an overload that takes a particular one.
        return either(*[builtin("_Literal") if item.type == "string" else context.visit(item, scope) for item in items])
    if form in _WRAPPERS:
        for metadata in items[1:]:
            context.visit(metadata, scope)
        return annotation(context, items[0], scope, depth + 1)
    if form == "Callable":
        parameters = parts(items[0]) if items[0].type == "list" else items[:-1]
        return Lambda(_annotations(context, parameters, scope, depth), annotation(context, items[-1], scope, depth + 1))
    arguments = _annotations(context, items, scope, depth)
    if form in ("Optional", "Union"):
        return either(*arguments)
    if form in ("Type", "type"):
        return ClassOf(arguments[0])
    if form in ("Tuple", "tuple"):
        return builtin("tuple", arguments[0]) if items[-1].type == "ellipsis" else TupleOf(arguments)
    return builtin("bool") if form else InstanceOf(named, arguments)  # the forms left are the type guards
