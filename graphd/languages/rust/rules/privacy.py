"""Whether code may name an item, by the module that each is in."""

from typing import Final, get_args

from graphd.facts.definitions import IN_MODULE, IN_PACKAGE, IN_PARENT_MODULE, NO_WILDCARD, OPTIONAL, SUPPLIED
from graphd.facts.expressions import ANY_SPACE, Call, Expr, First, Member, Name
from graphd.facts.language import Declared
from graphd.facts.sites import Role
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Absent, Found, Instance, is_known
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.languages.rust import packages, tree
from graphd.languages.rust.lookups import module_behind
from graphd.languages.rust.rules.absence import is_macro
from graphd.languages.rust.rules.forms import definitions_at, is_used_as_a_value, made_at, places_as_a_term
from graphd.strategies.rules.wording import named

_RESTRICTED: Final = IN_MODULE | IN_PARENT_MODULE | IN_PACKAGE


def _modules(graph: Graph, definition: Symbol) -> list[Declared]:
    """Those that it is in, from its own up to the root of its crate."""
    return [*tree.modules_at(definition), *tree.modules_around(graph, definition.path)]


def _reach(graph: Graph, symbol: Symbol) -> list[Declared]:
    """The modules from the one in which a definition can be seen up to the root. None if it is `pub`."""
    flags = symbol.flags
    if not flags & _RESTRICTED or symbol.parent is None:
        return []
    around = _modules(graph, symbol.parent)
    return around[-1:] if flags & IN_PACKAGE else around[1:] if flags & IN_PARENT_MODULE else around


def can_see(graph: Graph, user: Symbol, symbol: Symbol) -> bool:
    reach = _reach(graph, symbol)
    # What a macro's rules name is judged where the macro is used.
    if not reach or is_macro(user):
        return True
    around = _modules(graph, user)
    if any((module.path, module.dotted_name) == (reach[0].path, reach[0].dotted_name) for module in around):
        return True
    if not all(packages.target_at(graph, root.path) for root in (around[-1], reach[-1])):
        return True  # Nothing is seen to declare one of them, so it may be anywhere.
    if around[-1].path == reach[-1].path:
        return False
    # Several crates may declare one file. It is listed under one of them, and each has a copy.
    own_files = {module.path for module in _modules(graph, symbol)}
    is_shared = any(not own_files.isdisjoint(dict(tree.children(graph, module.path))) for module in around)
    return is_shared and len(reach) == 1


def _hidden(symbol: Symbol) -> Fault:
    return Fault("hidden", symbol, f"{named(symbol)} is not visible from here.")


class ModulePrivacy(UseRule):
    """What counts is the first definition on the way, which may be a `use`."""

    roles = frozenset(get_args(Role)) - {"fill", "cover", "probe"}
    judges_modules = True

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        faults = [self._in_module(graph, use, module, path) for module, path in _module_paths(graph, use)]
        if faults:
            return faults[0] if all(faults) else None
        found = definitions_at(use.places)  # A member, or an item that a glob brings. An import answers for the rest.
        if isinstance(use.expression, Name | First) and _is_imported(use):
            return None
        if not all(isinstance(place, Found) for place in use.places):  # `#[cfg]` may choose another crate's type
            return None
        if not found or any(can_see(graph, use.holder, symbol) for symbol in found):
            return None
        return _hidden(found[0])._replace(is_sure=not _has_a_stand_in(graph, found[0]))

    def _in_module(self, graph: Graph, use: Occurrence, module: Symbol, path: Member) -> Fault | None:
        if own := [symbol for symbol in module.members.get(path.name, ()) if path.space & ~symbol.flags]:
            if any(can_see(graph, use.holder, symbol) for symbol in own):
                return None
            # An import may be of another name space, and so leave the name to a glob.
            if WILDCARDS not in module.members or not _is_offered(graph, module, path, NO_WILDCARD):
                return _hidden(own[0])
            return None
        globs, found = module.members.get(WILDCARDS, ()), definitions_at(use.places)
        hidden = sum({glob.flags & _RESTRICTED for glob in globs if not can_see(graph, use.holder, glob)})
        if found and hidden and not _is_offered(graph, module, path, hidden):
            return Fault("hidden", found[0], f"{named(module)} no longer exports `{path.name}`.")
        return _hidden(found[0]) if found and not any(can_see(graph, use.holder, own) for own in found) else None


def _module_paths(graph: Graph, use: Occurrence) -> list[tuple[Symbol, Member]]:
    """The modules that the use takes its name from."""
    expression: Expr = use.expression.callee if isinstance(use.expression, Call) else use.expression
    if not isinstance(expression, Member):
        return []
    modules = (module_behind(graph, value) for value in evaluate(graph, use.file, expression.base))
    return [(module, expression) for module in modules if module is not None]


def _is_offered(graph: Graph, module: Symbol, path: Member, hidden: int) -> bool:
    return is_known(semantics_of(module.file).wildcards.look_up(graph, module, path.name, path.space, hidden))


def _is_imported(use: Occurrence) -> bool:
    scopes = (use.holder, *use.holder.ancestors())
    return any(own.kind == "alias" for scope in scopes for own in scope.members.get(use.name, ()))


def _has_a_stand_in(graph: Graph, member: Symbol) -> bool:
    """rustc passes over a private member for a trait's, or for one that `Deref` leads to."""
    owner = lineage.class_of(graph, member.parent)
    if owner is None:
        return False
    bodies = (body for body in lineage.of(graph, owner).ancestors if body is not member.parent)
    if any(other.kind == member.kind for body in bodies for other in body.members.get(member.name, ())):
        return True
    accesses = semantics_of(owner.file).member_access
    targets = [value for access in accesses for value in access.stand_ins(graph, Instance(owner), owner)]
    space = ANY_SPACE & ~member.flags
    places = [place for value in targets for place in members.member(graph, value, member.name, space)]
    return any(not isinstance(place, Absent) or (place.foreign and member.kind == "method") for place in places)


class FieldsVisible(UseRule):
    """Code that makes a struct, or takes a numbered one apart, must see all its fields."""

    roles = frozenset({"call", "construct", "match", "read"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.role == "read" and not is_used_as_a_value(use):
            return None
        if use.role == "match" and (use.shape is None or use.shape.spreads_keywords):
            return None
        structs = (
            made.members_flagged(SUPPLIED) for place in places_as_a_term(graph, use) for made in made_at(graph, place)
        )
        required = ([field for field in fields if not field.flags & OPTIONAL] for fields in structs)
        hidden = [[field for field in fields if not can_see(graph, use.holder, field)] for fields in required]
        return _hidden(hidden[0][0]) if hidden and all(hidden) else None


class ReExportsReach(UseRule):
    """A `pub use` cannot make an item more visible than it is."""

    roles = frozenset({"import"})
    judges_modules = True

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        items = (symbol for alike in use.holder.members.values() for symbol in alike)
        exports = (symbol for symbol in items if symbol.kind == "alias" and not symbol.flags & IN_MODULE)
        alias = next((symbol for symbol in exports if graph.detail(symbol).value == use.expression), None)
        if alias is None or (alias.flags & IN_PACKAGE and alias.flags & IN_PARENT_MODULE):
            return None
        own = [symbol for module, path in _module_paths(graph, use) for symbol in module.members.get(path.name, ())]
        depth = len(_reach(graph, alias))
        if not own or any(len(_reach(graph, symbol)) <= depth for symbol in own):
            return None
        return Fault("hidden", own[0], f"{named(own[0])} is less visible than this `use`, which exports it.")
