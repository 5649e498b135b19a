"""Query expressions, as far as they give their variables types."""

from tree_sitter import Node

from graphd.facts.expressions import Expr, builtin
from graphd.languages.csharp.expressions import element_of, kept
from graphd.languages.csharp.state import Context, Scope
from graphd.languages.csharp.types import visit_type
from graphd.languages.kit import Table, child, parts

reads = Table()


@reads("query_expression")
def read_query(context: Context, node: Node, scope: Scope) -> Expr:
    inner, selected = scope.block(), None
    for clause in parts(node):
        if clause.type == "identifier":  # `into name`
            inner.names[context.text(clause)] = selected
        elif clause.type in ("from_clause", "join_clause", "let_clause"):
            _declare(context, clause, inner)
        elif (values := context.visit_parts(clause, inner)) and clause.type in ("select_clause", "group_clause"):
            is_group = clause.type == "group_clause"
            selected = kept(context, builtin("IGrouping", values[-1], values[0]) if is_group else values[0], inner)
    return builtin("IQueryable", selected)


def _declare(context: Context, clause: Node, scope: Scope) -> None:
    name, written = child(clause, "name"), child(clause, "type")
    rest = [part for part in parts(clause) if part not in (name, written)]
    source = context.visit(rest[0], scope) if rest else None
    value = visit_type(context, written, scope) or (source if clause.type == "let_clause" else element_of(source))
    value = scope.names[context.text(name)] = kept(context, value, scope)
    for part in rest[1:]:
        if part.type == "join_into_clause":
            scope.names[context.text(child(part, "name"))] = builtin("IEnumerable", value)
        else:
            context.visit(part, scope)
