"""Whether the trait of a method is in scope where the method is called."""

from graphd.facts.expressions import Name
from graphd.facts.language import Language
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import bases_of, evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Found, Instance
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.languages.rust.lookups import module_behind, takes_in_the_unknown
from graphd.languages.rust.rules.absence import generators, is_macro
from graphd.strategies.rules.wording import named


class TraitsInScope(UseRule):
    """It judges only a call on one of the repository's own types, of a method that just one trait has."""

    roles = frozenset({"call"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        place = use.places[0] if len(use.places) == 1 else None
        if not isinstance(place, Found) or not isinstance(place.receiver, Instance) or isinstance(use.expression, Name):
            return None
        owner, method = place.receiver.symbol, place.symbols[0]
        if owner.kind != "class" or owner.file.is_library or method.parent is None or is_macro(use.holder):
            return None
        if method.parent.kind != "interface" and not graph.detail(method.parent).bases:
            return None
        bodies, traits = _bodies_with(graph, use.file.language, use.name)
        own = [body for body in lineage.of(graph, owner).ancestors if body in bodies and body.kind != "interface"]
        if len(traits) != 1 or not all(_implements(graph, body, traits[0]) for body in own):
            return None
        if _is_in_scope(graph, use.holder, traits[0]) or members.in_class(graph, owner, "__target"):
            return None
        may_be_another = use.name in use.file.language.library_words or takes_in_the_unknown(graph, use.holder)
        is_sure = not (may_be_another or any(generators(graph, traits[0].name)))
        return Fault(
            "hidden", method.owner, f"`{use.name}` is a method of {named(traits[0])}, which is not in scope.", is_sure
        )


@memoised
def _bodies_with(graph: Graph, language: Language, name: str) -> tuple[set[Symbol], list[Symbol]]:
    """The impls and the traits that have a method of this name, and those traits alone."""
    bodies = [other.parent for other in hierarchy.methods_named(graph, language, name) if other.parent]
    return set(bodies), [body for body in bodies if body.kind == "interface"]


def _implements(graph: Graph, body: Symbol, trait: Symbol) -> bool:
    return any(isinstance(base, Instance) and base.symbol is trait for base in bases_of(graph, body))


def _is_in_scope(graph: Graph, user: Symbol, trait: Symbol) -> bool:
    """Whatever a glob's module has is taken to come with it, whether or not it is public."""
    scopes = []
    for around in (user, *user.ancestors()):
        if around is trait or _implements(graph, around, trait):
            return True
        scopes.append(around)
        if around.kind == "namespace":
            break
    if any(_has(graph, scope, trait) for scope in scopes):
        return True
    return any(_brings(graph, module, trait) for scope in scopes for module in _globbed(graph, scope))


@memoised
def _brings(graph: Graph, module: Symbol, trait: Symbol) -> bool:
    waiting, seen = [module], {module}
    for scope in waiting:
        if _has(graph, scope, trait):
            return True
        waiting += [other for other in _globbed(graph, scope) if other not in seen]
        seen.update(_globbed(graph, scope))
    return False


def _globbed(graph: Graph, scope: Symbol) -> list[Symbol]:
    sources = modules.wildcard_sources(graph, scope, 0) if WILDCARDS in scope.members else ()
    return [module for source in sources if (module := module_behind(graph, source)) is not None]


@memoised
def _has(graph: Graph, scope: Symbol, trait: Symbol) -> bool:
    aliases = (member for alike in scope.members.values() for member in alike if member.kind == "alias")
    return trait.name in scope.members or any(_names(graph, alias, trait) for alias in aliases)


def _names(graph: Graph, alias: Symbol, trait: Symbol) -> bool:
    values = evaluate(graph, alias.file, graph.detail(alias).value)
    return any(trait in classes_behind(graph, value) for value in values if isinstance(value, ClassObject))
