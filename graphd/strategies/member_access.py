"""What reading a member may do besides a plain look-up. Each is given the name of the member that does it."""

from dataclasses import dataclass

from graphd.facts.definitions import ASSIGNED
from graphd.facts.expressions import ANY_SPACE, VALUES, Call, Member
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, members
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.reading import follow, values_at
from graphd.graph.resolve.semantics import MemberAccess
from graphd.graph.resolve.values import ClassObject, Found, Function, Instance, Places, Type, Value, union
from graphd.graph.symbols import SourceFile, Symbol


@dataclass(frozen=True)
class Descriptors(MemberAccess):
    """A class attribute whose value has the method `getter` is read as that method's result."""

    getter: str

    def read_field(self, graph: Graph, field: Symbol, held: Type, receiver: Value) -> Type:
        if field.flags & ASSIGNED:  # it is the instance's, not the class's
            return held
        values: list[Value] = []
        for value in held:
            if isinstance(value, Instance) and (getters := members.in_class(graph, value.symbol, self.getter)):
                arguments = Arguments(graph, field.file, Call(None, (None, None)))
                arguments.types[0] = () if isinstance(receiver, ClassObject) else (receiver,)
                values += calls.result(graph, Function(getters, value), arguments)
            else:
                values.append(value)
        return union(values)


@dataclass(frozen=True)
class Delegation(MemberAccess):
    """What an instance lacks is sought in its member `target`."""

    target: str
    on_instances_alone: bool = False
    """It is not sought there when it is read from the class. The library's classes, described in part, still do so."""

    def stand_ins(self, graph: Graph, receiver: Value, symbol: Symbol) -> Type:
        if self.on_instances_alone and isinstance(receiver, ClassObject) and not symbol.file.is_library:
            return ()
        targets = members.in_class(graph, symbol, self.target)
        return values_at(graph, follow(graph, targets, ANY_SPACE, receiver=receiver)) if targets else ()


@dataclass(frozen=True)
class IndexSignatures(MemberAccess):
    """The member `default` stands for any value that an instance does not name."""

    default: str

    def unnamed(self, graph: Graph, file: SourceFile, receivers: Type, member: Member) -> Places:
        if member.space != VALUES:
            return ()
        places = [place for receiver in receivers for place in members.member(graph, receiver, self.default)]
        return values_at(graph, [place for place in places if isinstance(place, Found)])
