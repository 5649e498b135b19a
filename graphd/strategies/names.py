"""How a bare name is found."""

from graphd.facts.definitions import EXPORT_ONLY, LOCAL
from graphd.facts.expressions import PRELUDE, TYPES, Name
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.reading import follow
from graphd.graph.resolve.semantics import NameLookup
from graphd.graph.resolve.values import PAST_LIMIT, UNKNOWN, Absent, Foreign, Found, Places, Variable, is_known
from graphd.graph.symbols import SourceFile, Symbol


class Lexical(NameLookup):
    """From the innermost scope outwards, and last in the prelude. A class offers only its type parameters."""

    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        scope = None if name.scope == PRELUDE else file.symbols[name.scope]
        while scope is not None:
            if not scope.index:
                places = _in_top_level(graph, scope, name)
            elif scope.is_class or scope.kind == "extension":
                places = self.in_class(graph, scope, name)
            else:
                places = modules.in_scope(graph, scope, name.name, name.space, EXPORT_ONLY)
            if places:
                return places
            scope = self.around(scope)
        return self.outside(graph, file, name)

    def in_class(self, graph: Graph, scope: Symbol, name: Name) -> Places:
        own = scope.members.get(name.name, ()) if name.space & TYPES else ()
        parameters = tuple([child for child in own if child.kind == "type_parameter"])
        return (Found(parameters),) if parameters else ()

    def around(self, scope: Symbol) -> Symbol | None:
        return scope.parent

    def outside(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        """Where a name leads that none of the file's scopes has."""
        return modules.in_prelude(graph, file, name.name, name.space) or (Foreign(name.name, unbound=True),)


class IsolatedNamespaces(Lexical):
    """The search ends at the nearest inline module."""

    def around(self, scope: Symbol) -> Symbol | None:
        return None if scope.kind == "namespace" else scope.parent


class ImplicitReceiver(Lexical):
    """The members of the classes around a name, inherited ones too, need no `this`."""

    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        return _remembered(graph, self, file, name)

    def in_class(self, graph: Graph, scope: Symbol, name: Name) -> Places:
        if parameters := super().in_class(graph, scope, name):
            return parameters
        places = members.member(graph, Variable(scope), name.name, name.space)
        return places if is_known(places) else ()

    def outside(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.scope != PRELUDE and not name.space & TYPES:
            innermost = file.symbols[name.scope]
            for scope in (innermost, *innermost.ancestors()):
                if scope.is_class and lineage.may_have_more(graph, scope):  # the name may be a library base's member
                    return (Absent(Variable(scope), foreign=True),)
        return super().outside(graph, file, name)

    def inheritable(self, members: tuple[Symbol, ...], heir: Symbol) -> tuple[Symbol, ...]:
        # A base's private member must not hide a name from further out.
        return tuple([member for member in members if member.file is heir.file or not member.flags & LOCAL])


@inferred(UNKNOWN, PAST_LIMIT)
def _remembered(graph: Graph, lookup: Lexical, file: SourceFile, name: Name) -> Places:
    """Where every class around a name is searched, with all that it inherits, the answer is worth keeping."""
    return tuple(Lexical.look_up(lookup, graph, file, name))


def _in_top_level(graph: Graph, top: Symbol, name: Name) -> Places:
    described = None if top.file.is_library else top.file.language.layout.described(graph, top.path)
    if described is not None:
        # A file of declarations speaks of the classes in the file that it describes, not of its own copies.
        named = [child for other in graph.definitions(described)[:1] for child in other.members.get(name.name, ())]
        if classes := follow(graph, tuple([child for child in named if child.is_class]), name.space):
            return classes
    return modules.in_scope(graph, top, name.name, name.space, EXPORT_ONLY)
