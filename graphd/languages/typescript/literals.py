"""The sites at which a literal, or an element of JSX, gives the properties of the type that is expected of it."""

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import Call, Expected, Expr, Index, Lookup, Member, RecordOf, TupleOf, Unwrap
from graphd.languages.kit import WRITE, Usage, bounded, filling, first_part
from graphd.languages.typescript.conventions import EMPTY_LITERAL, KEY, LITERAL, indexed_name
from graphd.languages.typescript.nodes import entries, property_name
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import tag_of, use_text_of_key


def use_keys(context: Context, literal: Node, scope: Scope, expected: Expr, spreads: Sequence[Expr]) -> None:
    """Record what an object literal gives. `spreads` are the values that it takes further properties from."""
    expected = _without_arguments(expected)
    if expected is None:
        return
    names: list[str] = []
    tags: list[str] = []
    has_computed_key = False
    for _, key, value in entries(literal):
        if key is None:
            continue
        if name := property_name(context, key):
            use_key(context, name, key, scope, expected)
            if value is not None and (tag := tag_of(context, value)):
                use_text_of_key(context, value, tag, Lookup(KEY, expected, name), scope)
                tags = tags or [f"{name}={tag}"]
        elif not (name := tag_of(context, first_part(key) or key)[1:]):  # as in `[Colour.Red]`
            has_computed_key = True
            continue
        names.append(name)
    if not has_computed_key:
        use_literal(context, names[0] if names else EMPTY_LITERAL, literal, scope, expected, names, spreads, *tags)


def use_key(context: Context, name: str, key: Node, scope: Scope, expected: Expr, usage: Usage = WRITE) -> None:
    context.use(indexed_name(name), Lookup(KEY, expected, name), scope, key, usage)


def use_literal(
    context: Context,
    indexed_as: str,
    node: Node,
    scope: Scope,
    expected: Expr,
    names: Sequence[str],
    spreads: Sequence[Expr] = (),
    tag: str = "",
) -> None:
    """Record all the properties that are given. `tag` is one whose value may choose among a union's members."""
    target = Lookup(LITERAL, TupleOf((expected, *map(bounded, spreads))), tag)
    context.use(indexed_as, target, scope, node, filling(fields=tuple(names)))


def use_held_literal(context: Context, node: Node, value: Expr, scope: Scope, expected: Expr) -> None:
    """A local that was given a literal is handed on. It may have more properties than are expected, but no fewer."""
    if isinstance(value, RecordOf) and value.names and node.type == "identifier" and expected is not None:
        use_literal(context, value.names[0], node, scope, _without_arguments(expected), value.names)


def _without_arguments(expected: Expr) -> Expr:
    """Each key repeats the expression, and only a generic function's other arguments would tell anything."""
    if isinstance(expected, Member | Index | Unwrap):
        return replace(expected, base=_without_arguments(expected.base))
    if isinstance(expected, Call) and not expected.arguments:
        return replace(expected, callee=_without_arguments(expected.callee))
    if isinstance(expected, Expected):
        call = expected.call
        return replace(expected, call=replace(call, arguments=(None,) * len(call.arguments)))
    return expected
