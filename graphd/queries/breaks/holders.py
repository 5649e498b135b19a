"""The variables and fields through which something can be called, although the call does not name it."""

from graphd.facts.definitions import TYPE_ALIAS, WRAPPED
from graphd.facts.expressions import Call, Defined, Expr, First, InstanceOf, Member, Name, either, options_of
from graphd.graph import Graph, users
from graphd.graph.symbols import Symbol


def names_of_holders(graph: Graph, symbol: Symbol) -> set[str]:
    """Of those that are given a function, an instance or a value of a function type, at any remove."""
    held, names = [symbol.owner], set()
    for target in held:
        for link in users.direct_links(graph, target):
            graph.checkpoint()
            names.add(link.name)
            if link.kind not in ("references", "calls"):
                continue
            # A type is also named by the fields of object types that have no name.
            fields = (own for own in link.file.symbols if own.kind == "field") if target.flags & TYPE_ALIAS else ()
            for holder in _near([*link.holders(), *fields]):
                detail = graph.detail(holder)
                value = either(*detail.decorators) if holder.kind == "function" else detail.value
                if holder.owner not in held and link.name in _sources(holder, value, target.is_class):
                    names.add(holder.name)
                    held += [holder.owner] if holder.is_symbol else []
    return names


def _near(users_of_it: list[Symbol]) -> list[Symbol]:
    """What a field's declaration uses belongs to its class, or to the method that assigns it."""
    found: dict[Symbol, None] = {}
    for user in dict.fromkeys(users_of_it):
        owner = user.parent if user.kind == "method" else user
        if (
            user.kind in ("variable", "field")
            or user.flags & TYPE_ALIAS
            or (user.kind == "function" and user.flags & WRAPPED)
        ):
            found[user] = None
        elif owner is not None and (owner.is_class or owner.kind == "anonymous"):
            found.update((own, None) for named in owner.members.values() for own in named if own.kind == "field")
    return list(found)


def _sources(holder: Symbol, value: Expr, counts_calls: bool) -> list[str]:
    """The names of what a value is, or is an instance of."""
    waiting, names = [value], []
    for option in (option for expression in waiting for option in options_of(expression)):
        if isinstance(option, Name | Member):
            names.append(option.name)
        elif isinstance(option, Defined):
            names.append(holder.file.symbols[option.index].name)
        elif isinstance(option, First):
            waiting += option.options
        elif isinstance(option, InstanceOf):
            waiting.append(option.type)
        elif isinstance(option, Call) and counts_calls:
            waiting.append(option.callee)
    return names
