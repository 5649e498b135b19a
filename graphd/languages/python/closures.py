"""`global` and `nonlocal`, through which a function assigns to the names of a scope around it."""

from collections.abc import Iterator

from tree_sitter import Node

from graphd.languages.kit import Table, field_parts, parts
from graphd.languages.python.state import Context, Frame, Scope

reads = Table()


@reads("global_statement", "nonlocal_statement")
def declaration(context: Context, node: Node, scope: Scope) -> None:
    frame, keyword = scope.frame, node.children[0].type
    if frame.kind != "function":
        return
    for name in map(context.text, parts(node)):
        frame.outside[name] = keyword
        if keyword == "nonlocal" and (owner := _owner_of(name, scope)) is not None:
            frame.flow.capture(name, owner.flow, owner.annotated.get(name))
            if name in owner.defined:
                frame.defined.add(name)


def share_with_closures(context: Context, function: Node, scope: Scope) -> None:
    """Before a function's body is read, find the locals that the functions inside it assign to."""
    if context.spells(function, b"nonlocal"):
        for statement in field_parts(function, "body"):
            if statement.type != "nonlocal_statement":
                for name in declared_in(context, statement, "nonlocal"):
                    scope.frame.flow.share(name)


def _owner_of(name: str, scope: Scope) -> Frame | None:
    """The nearest function around that binds the name. Its body has been read by the time that an inner one is."""
    around = scope.outer
    while around is not None:
        if around.frame.kind == "function" and name in around.frame.flow.ever:
            return around.frame
        around = around.outer
    return None


def declared_in(context: Context, root: Node, keyword: str) -> Iterator[str]:
    """The names that are declared `global`, or `nonlocal`, at any depth in a node."""
    spelling = keyword.encode()
    waiting = [root] if context.spells(root, spelling) else []
    for node in waiting:
        if node.type == f"{keyword}_statement":
            yield from map(context.text, parts(node))
        else:
            waiting += [part for part in node.named_children if context.spells(part, spelling)]
