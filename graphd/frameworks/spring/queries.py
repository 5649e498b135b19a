"""Spring Data: the properties of entities that a repository's method names, and that a query in JPQL does."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import ABSTRACT, PER_CLASS
from graphd.facts.expressions import Defined, InstanceOf
from graphd.facts.wires import Ask, Offer, Wire
from graphd.frameworks.keys import Keys, offers_of
from graphd.frameworks.spring.classes import FAMILY, marked, members_of, type_name, types_of, values_of
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Target, offered_in, offers
from graphd.graph.resolve import lineage
from graphd.graph.resolve.values import Instance, every_part
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_PROPERTY: Final = "entity_property"
"""Its `Ask` is about an entity and spells a path as a method's name does, or it spells `Entity.a.b`."""
_ENTITIES: Final = ("Entity", "MappedSuperclass", "Embeddable", "Document", "Table", "Node", "RedisHash")
_MAX_LENGTH: Final = 4000
_MAX_WORDS: Final = 12

_DERIVED: Final = re.compile(r"(?:find|read|get|query|search|stream|count|exists|delete|remove)(?:[A-Z]\w*?)??By(\w+)")
_BETWEEN_CONDITIONS: Final = re.compile(r"(?:Or|And)(?=[A-Z])")
_BETWEEN_ORDERS: Final = re.compile(r"(?:Asc|Desc)(?=[A-Z]|$)")
_IGNORING_CASE: Final = re.compile(r"(?:All)?Ignor(?:ing|e)Case")
_OPERATOR: Final = re.compile(
    r"(?<=.)(?:(?:Is)?(?:(?:Not)?(?:Null|Like|Empty|Containing|In)|Between|(?:Less|Greater)Than(?:Equal)?|Before|After"
    r"|StartingWith|EndingWith|Near|Within|True|False|Not)|StartsWith|EndsWith|(?:Not)?Contains|(?:Matches)?Regex"
    r"|Matches|Exists|Is|Equals)$"
)
_WORD: Final = re.compile(r"[A-Z][^A-Z_]*|[^A-Z_]+")

_QUOTED: Final = re.compile(r"'[^']*'")
_DECLARATION: Final = re.compile(
    r"(?:\bfrom|\bjoin(?:\s+fetch)?|\bupdate|,)\s+([\w.]+)\s+(?:as\s+)?(?!(?:from|where|join|set|on|as)\b)(\w+)", re.I
)
_PATH: Final = re.compile(r"(?<![\w.:#])(\w+)((?:\.\w+)+)")


def _read_entities(reading: "Reading") -> None:
    facts, entities = reading.facts, marked(reading, *_ENTITIES)
    for owner in dict.fromkeys([*entities, *(facts[index].parent for index in marked(reading, "Id"))]):
        marker = entities.get(owner)
        if name := reading.name_of(owner):
            given = marker.argument(None, "name") if marker and marker.name == "Entity" else None
            reading.add(name, Offer(_PROPERTY, Defined(owner), (facts[owner].name,)))
            if given is not None:
                reading.add(given, Offer(_PROPERTY, Defined(owner), reading.text(given)))
        for index, field in members_of(reading, owner, "field"):
            if not field.flags & PER_CLASS and (name := reading.name_of(index)):
                reading.add(name, Offer(_PROPERTY, Defined(index)))


def _read_repositories(reading: "Reading") -> None:
    queries = marked(reading, "Query", "NativeQuery", "Aggregation", "Procedure")
    for owner, interface in enumerate(reading.facts.definitions):
        bases = (base for base in interface.detail.bases if type_name(base).endswith("Repository"))
        base = next(bases, None) if interface.kind == "interface" else None
        if not (isinstance(base, InstanceOf) and base.arguments):
            continue
        for index, method in members_of(reading, owner, "method"):
            if method.flags & ABSTRACT and index not in queries and (name := reading.name_of(index)):
                for path in _derived_paths(method.name):
                    reading.add(name, Ask(_PROPERTY, (path,), base.arguments[0]))
    for marker in queries.values():
        is_native = (native := marker.argument(None, "nativeQuery")) is not None and native.code != "false"
        for query in values_of(marker)[:1] if marker.name == "Query" and not is_native else ():
            _read_query(reading, query)
    for call in reading.calls("createQuery"):
        for query in call.arguments[:1]:
            _read_query(reading, query)


def _derived_paths(name: str) -> list[str]:
    found = _DERIVED.fullmatch(name) if len(name) <= _MAX_LENGTH else None
    conditions, _, orders = _IGNORING_CASE.sub("", found[1] if found else "").partition("OrderBy")
    paths = [_OPERATOR.sub("", condition) for condition in _BETWEEN_CONDITIONS.split(conditions)]
    # `findById` is the repository's own, whatever the entity calls its key.
    return [] if paths == ["Id"] and not orders else [*filter(None, [*paths, *_BETWEEN_ORDERS.split(orders)])]


def _read_query(reading: "Reading", query: "Term") -> None:
    written = "".join(piece if isinstance(piece, str) else " " for piece in reading.text(query))
    for path in dict.fromkeys(_query_paths(_QUOTED.sub("", written[:_MAX_LENGTH]))):
        reading.add(query, Ask(_PROPERTY, (path,)))


def _query_paths(query: str) -> Iterator[str]:
    """Each entity, and each path from one with all its beginnings."""
    aliases: dict[str, str] = {}
    for source, alias in _DECLARATION.findall(query):
        head, _, rest = source.partition(".")
        if head in aliases and rest:
            aliases.setdefault(alias, f"{aliases[head]}.{rest}")
        elif (entity := source.rpartition(".")[2])[:1].isupper():
            yield aliases.setdefault(alias, entity)
    for alias, rest in _PATH.findall(query):
        steps = rest.split(".")[:_MAX_WORDS] if alias in aliases else []
        yield from (aliases[alias] + ".".join(steps[:count]) for count in range(2, len(steps) + 1))


RECOGNISERS: Final = (
    Recogniser(
        family=FAMILY,
        signs=(b".persistence.", b"org.springframework.data"),
        pattern=rb"@(?:%b|Id)\b" % "|".join(_ENTITIES).encode(),
        kinds=(_PROPERTY,),
        read=_read_entities,
    ),
    Recogniser(
        family=FAMILY,
        signs=(b"Repository", b"createQuery"),
        pattern=rb"Repository\s*<|@Query\b|createQuery\(",
        kinds=(_PROPERTY,),
        read=_read_repositories,
    ),
)


class _Properties(Keys):
    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        ask = wire.says
        assert isinstance(ask, Ask)
        path = str(ask.name[0])
        if ask.about is None:
            found = self._in_a_query(graph, file, *path.split("."))
        else:
            entities = [one.symbol for one in types_of(graph, file, ask.about) if isinstance(one, Instance)]
            found = _spelled(graph, entities, _WORD.findall(path)[:_MAX_WORDS])
        return [Target(symbol, symbol.dotted_name) for symbol in found]

    def _in_a_query(self, graph: Graph, file: SourceFile, entity: str, *steps: str) -> list[Symbol]:
        namesakes = [target.symbol for target in offers_of(graph, self).get((entity, None), ())]
        nearest = nearest_to(file.path, {symbol.path for symbol in namesakes})
        found = owners = [symbol for symbol in namesakes if symbol.path in nearest]
        for step in steps:
            found = _fields(graph, owners, step)
            owners = _held_by(graph, found)
        return found


def _spelled(graph: Graph, owners: list[Symbol], words: list[str]) -> list[Symbol]:
    """The fields along a path such as `AddressZipCode`. The longest name that leads on is taken at each step."""
    for count in range(len(words), 0, -1):
        name = "".join(words[:count])
        if fields := _fields(graph, owners, name[0].lower() + name[1:]) or _fields(graph, owners, name):
            rest = _spelled(graph, _held_by(graph, fields), words[count:])
            if rest or count == len(words):
                return [*fields, *rest]
    return []


def _fields(graph: Graph, owners: list[Symbol], name: str) -> list[Symbol]:
    """A base's private fields are an entity's too."""
    ancestors = (ancestor for owner in owners for ancestor in lineage.of(graph, owner).ancestors)
    found = (field for ancestor in ancestors for field in ancestor.members.get(name, ()))
    return [
        field for field in found if offers(field.file) and _PROPERTY in offered_in(graph, field.file).get(field, ())
    ]


def _held_by(graph: Graph, fields: list[Symbol]) -> list[Symbol]:
    """The classes of their values, or of the items of those."""
    types = tuple([one for field in fields for one in types_of(graph, field.file, graph.detail(field).value)])
    return [one.symbol for one in every_part(types) if isinstance(one, Instance) and not one.symbol.file.is_library]


PROPERTIES: Final = _Properties(kind=_PROPERTY, noun="entity or property")
