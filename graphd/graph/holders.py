"""The variables and fields through which something can be called, although the call does not name it."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphd.facts.definitions import TYPE_ALIAS, WRAPPED
from graphd.facts.expressions import Call, Defined, Expr, First, InstanceOf, Member, Name, either, options_of
from graphd.facts.sites import pack_sites
from graphd.graph import hierarchy, links, users
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Instance
from graphd.graph.symbols import SourceFile, Symbol


def names_of_holders(graph: Graph, symbol: Symbol) -> set[str]:
    """Of those that are given a function, an instance or a value of a function type, at any remove."""
    held, seen, names = [symbol.owner], {symbol.owner}, set()
    for target in held:
        users_by_name: dict[tuple[SourceFile, str], list[Symbol]] = {}
        for link in users.direct_links(graph, target):
            names.add(link.name)
            if link.kind in ("references", "calls"):
                users_by_name.setdefault((link.file, link.name), []).extend(link.holders())
        for (file, name), users_of_it in users_by_name.items():
            graph.checkpoint()
            # A type is also named by the fields of object types that have no name.
            fields = (own for own in file.symbols if own.kind == "field") if target.flags & TYPE_ALIAS else ()
            for holder in _near([*users_of_it, *fields]):
                detail = graph.detail(holder)
                value = either(*detail.decorators) if holder.kind == "function" else detail.value
                if holder.owner not in seen and name in _sources(holder, value, target.is_class):
                    names.add(holder.name)
                    if holder.is_symbol:
                        held.append(holder.owner)
                        seen.add(holder.owner)
    return names


def calls_of_instances(graph: Graph, method: Symbol) -> Iterator[Link]:
    """Given the method that runs when an instance is called, the calls of the variables and fields that hold one."""
    owner, language = method.parent, method.file.language
    semantics = semantics_of(method.file)
    if (
        owner is None
        or method.name != semantics.vocabulary.call_member
        or method.name not in semantics.operations.concerning
    ):
        return
    descendants = hierarchy.descendants(graph, owner)
    heirs = (heir for heir in descendants if method in members.in_class(graph, heir, method.name))
    bases = (base for base in lineage.of(graph, owner).ancestors if members.in_class(graph, base, method.name))
    classes = dict.fromkeys(own for own in (*heirs, *bases) if not own.file.is_library)
    for name in sorted({name for own in classes for name in names_of_holders(graph, own)}):
        for target, found in links.named(graph, language, name).by_target.items():
            for link in () if target.is_class else found:
                calls = [site for site in link.sites.unpack() if site.role == "call"]
                held = evaluate(graph, link.file, link.expression(graph)) if calls else ()
                if any(isinstance(value, Instance) and value.symbol in classes for value in held):
                    yield replace(link, sites=pack_sites(calls), runs=method.name)


def _near(users_of_it: list[Symbol]) -> list[Symbol]:
    """What a field's declaration uses belongs to its class, or to the method that assigns it."""
    found: dict[Symbol, None] = {}
    opened: set[Symbol] = set()
    for user in dict.fromkeys(users_of_it):
        owner = user.parent if user.kind == "method" else user
        if (
            user.kind in ("variable", "field")
            or user.flags & TYPE_ALIAS
            or (user.kind == "function" and user.flags & WRAPPED)
        ):
            found[user] = None
        elif owner is not None and (owner.is_class or owner.kind == "anonymous") and owner not in opened:
            opened.add(owner)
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
