"""What Eloquent gives a model, and what Laravel and Symfony run by convention."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import CONSTRUCTOR, IN_CLASS, IN_HEIRS
from graphd.facts.expressions import CALLABLES, InstanceOf
from graphd.facts.names import words
from graphd.frameworks.routing.handlers import lineage_names
from graphd.graph import Graph, users
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.reading import follow, values_at
from graphd.graph.resolve.semantics import Additions, MemberAccess
from graphd.graph.resolve.values import Found, Instance, Places, Value
from graphd.graph.symbols import Symbol
from graphd.languages.php import composer
from graphd.languages.php.vocabulary import TRAIT, declared_as

_MODELS: Final = frozenset({"Model", "User", "Pivot", "MorphPivot"})
_QUERY: Final = "__Query"
_FRAMEWORKS: Final = {"laravel/framework": "Laravel", "symfony/framework-bundle": "Symfony"}
_FOUND_BY_FOLDER: Final = re.compile(
    r"(?:^|/)(?:Policies|Listeners|Observers|Jobs|Middleware|Livewire|View/Components|EventListener|EventSubscriber)/"
)
_HOOKS: Final = words(b"handle failed middleware report render broadcastOn broadcastWith broadcastAs toResponse")


class _Queries(MemberAccess):
    """A model hands what it lacks to a query, and a query to the model's scopes."""

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        if symbol.name == _QUERY and isinstance(receiver, Instance):
            models = [one for given in receiver.arguments for one in given if isinstance(one, Instance)]
            scopes = (own for one in models for own in members.in_class(graph, one.symbol, name, CALLABLES))
            return follow(graph, tuple([own for own in scopes if own.kind == "alias"]), CALLABLES)
        if symbol.file.is_library or not _is_a_model(graph, symbol):
            return ()
        stub = InstanceOf(declared_as(f"Illuminate\\Database\\Eloquent\\{_QUERY}"))
        queries = [one.symbol for one in evaluate(graph, symbol.file, stub) if isinstance(one, Instance)]
        described = [own for query in queries for own in query.members.get(name, ())]
        if not described:
            return ()
        return values_at(graph, [Found((described[0],), Instance(queries[0], ((Instance(symbol),),)))])


def _is_a_model(graph: Graph, symbol: Symbol) -> bool:
    return not _MODELS.isdisjoint(lineage_names(graph, symbol)) and _framework(graph, symbol) == "Laravel"


def _framework(graph: Graph, symbol: Symbol) -> str:
    package = composer.around(graph, posixpath.dirname(symbol.path)) or composer.Package()
    return next((name for required, name in _FRAMEWORKS.items() if required in package.required), "")


def _way_in(graph: Graph, symbol: Symbol) -> str:
    owner = symbol if symbol.is_class else symbol.parent
    if owner is None or not owner.is_class or symbol.kind == "field" or symbol.flags & IN_CLASS:
        return ""
    if TRAIT in owner.members and symbol.name in (f"boot{owner.name}", f"initialize{owner.name}", f"setUp{owner.name}"):
        return "a trait's hook, which Laravel finds by its name"
    if symbol.flags & CONSTRUCTOR:
        how = "'s container may call it" if graph.detail(symbol).parameters else ""
    elif symbol is owner and lineage.of(graph, owner).has_foreign_base:  # as a factory, a command or a voter is
        is_named = any(not link.file.is_test_code for link in users.direct_links(graph, owner))
        how = "" if is_named else " may find it by its base"
    else:
        is_found = symbol.name in _HOOKS or _FOUND_BY_FOLDER.search(symbol.path)
        how = " may find it by its name or its folder" if is_found and not symbol.flags & IN_HEIRS else ""
    return f"{framework}{how}" if how and (framework := _framework(graph, symbol)) else ""


ADDITIONS: Final = Additions(member_access=(_Queries(),), entry_points=(_way_in,))
