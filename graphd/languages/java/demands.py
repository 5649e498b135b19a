"""What code takes for granted of the calls that it makes and the values that it assigns."""

from tree_sitter import Node

from graphd.facts.demands import Demand
from graphd.facts.expressions import Call, Expr, Name, TupleOf
from graphd.languages.java.state import Context, Scope
from graphd.languages.kit import child, parts


def demand_of_call(context: Context, name: Node, scope: Scope, call: Call) -> None:
    if context.state.demands is not None:
        handled = TupleOf(tuple(map(Name, _handled_exceptions(context, name))))
        row, column = name.start_point
        context.state.demands.append(
            Demand("invoke", call, handled, 0, scope.holder, context.text(name), row + 1, column)
        )


def demand_conversion(context: Context, node: Node, scope: Scope, value: Expr, wanted: Expr) -> None:
    if context.state.demands is not None and (node.parent is None or node.parent.type != "cast_expression"):
        row, column = node.start_point
        word = context.text(node.children[0] if node.children else node)
        context.state.demands.append(Demand("convert", value, wanted, 0, scope.holder, word, row + 1, column))


def _handled_exceptions(context: Context, node: Node) -> list[str]:
    """Those that are caught or declared around a node. What a lambda or an initialiser may throw is not worked out."""
    types: list[Node] = []
    while (around := node.parent) is not None and around.type not in ("lambda_expression", "class_body"):
        if around.type.startswith("try_") and node.type not in ("catch_clause", "finally_clause"):
            formals = [part for part in _parts_of_all([around], "catch_clause") if part.type != "block"]
            types += _parts_of_all(formals, "catch_type")
        if around.type in ("method_declaration", "constructor_declaration"):
            if b"SneakyThrows" in context.source[around.start_byte : (child(around, "name") or around).start_byte]:
                break
            types += _parts_of_all([around], "throws")
            return [context.text(written).rpartition(".")[2] for written in types]
        node = around
    return ["Throwable"]


def _parts_of_all(nodes: list[Node], kind: str) -> list[Node]:
    """The parts of their children of one kind."""
    return [part for node in nodes for clause in parts(node) if clause.type == kind for part in parts(clause)]
