"""Where a method is sought: Ruby's ancestors of an instance, and of a class itself."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from graphd.facts.definitions import PER_CLASS, READ_ONLY
from graphd.facts.expressions import Lookup, Name
from graphd.facts.keys import EXTENDS, PASSES_ON
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import Foreign, Instance
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import constants
from graphd.languages.ruby import vocabulary as v


class Step(NamedTuple):
    body: Symbol
    side: int
    """The flags of the methods that it offers: none, PER_CLASS, or that and FOR_INCLUDERS."""


class Ancestry(NamedTuple):
    steps: Sequence[Step]
    libraries: frozenset[str] = frozenset()
    """The names of the ancestors that are not the repository's. One that is not known at all has the empty name."""


_SPEC_FOLDER: Final = re.compile(r"(?:^|/)spec/(\w+s)/")
_UNKNOWN: Final = Ancestry((), frozenset({""}))


def of(graph: Graph, symbol: Symbol, is_the_class: bool) -> Ancestry:
    found = (_of_class if is_the_class else _of_instance)(graph, symbol)
    return found if found.steps else Ancestry([Step(symbol, PER_CLASS * is_the_class)], found.libraries)


def _bases(graph: Graph, bodies: Sequence[Symbol], way: str, is_the_class: bool = False) -> Iterator[Ancestry]:
    for body in bodies:
        for base in graph.detail(body).bases:
            if isinstance(base, Lookup) and base.way == way:
                for value in evaluate(graph, body.file, base):
                    if isinstance(value, Instance):
                        yield of(graph, value.symbol, is_the_class)
                    elif isinstance(value, Foreign):
                        yield _of_library(graph, value.name, body.file, is_the_class)
                    else:
                        yield _UNKNOWN


def _of_library(graph: Graph, name: str, user: SourceFile, is_the_class: bool) -> Ancestry:
    """What the repository adds to the ancestors of a library's class."""
    parts, above = [Ancestry((), frozenset({name}))], name
    while above := v.LIBRARY_BASES.get(above, ""):
        opened = [one for one in constants.definitions(graph, above, user) if one.is_class]
        if opened:
            parts.append(of(graph, opened[0], is_the_class))
            break
    return _joined(parts)


def _joined(parts: Sequence[Ancestry]) -> Ancestry:
    """A module that a superclass has already is not included again."""
    last_first = dict.fromkeys(step for part in reversed(parts) for step in reversed(part.steps))
    return Ancestry(tuple(reversed(last_first)), frozenset().union(*(part.libraries for part in parts)))


def _above_the_openings(graph: Graph, symbol: Symbol, is_the_class: bool) -> list[Ancestry]:
    """If the class is a library's, which the repository only opens."""
    name = constants.library_name(graph, symbol)
    return [_of_library(graph, name, symbol.file, is_the_class)] if name else _around(graph, symbol, is_the_class)


def _own(bodies: Sequence[Symbol], side: int) -> Ancestry:
    return Ancestry([Step(body, side) for body in bodies])


def _around(graph: Graph, group: Symbol, is_the_class: bool) -> list[Ancestry]:
    """A group of examples inherits from the one around it, and the outermost from what RSpec is set to include."""
    if not constants.is_group(group) or group.kind != "class" or group.parent is None:
        return []
    if group.parent.is_class and not (group.parent.flags & v.MODULE and not constants.is_group(group.parent)):
        return [of(graph, group.parent, is_the_class)]
    settings = (symbol for path in graph.holding(EXTENDS, v.RSPEC) for symbol in graph.definitions(path))
    # rspec-rails takes the type of a spec from its folder.
    tags = graph.detail(group).decorators or [Name(f"type {name[:-1]}") for name in _SPEC_FOLDER.findall(group.path)]
    included = [
        of(graph, one, is_the_class)
        for one in settings
        if one.kind == "anonymous" and one.name == v.RSPEC and set(graph.detail(one).decorators) <= set(tags)
    ]
    return [*included, _of_library(graph, v.EXAMPLES, group.file, is_the_class)]


@inferred(_UNKNOWN)
def _of_instance(graph: Graph, symbol: Symbol) -> Ancestry:
    bodies = constants.bodies(graph, symbol)
    inherited = [
        *_bases(graph, bodies, v.INCLUDES),
        *_bases(graph, bodies, v.INHERITS),
        *_above_the_openings(graph, symbol, False),
    ]
    return _joined([*_bases(graph, bodies, v.PREPENDS), _own(bodies, 0), *inherited])


@inferred(_UNKNOWN)
def _of_class(graph: Graph, symbol: Symbol) -> Ancestry:
    bodies = constants.bodies(graph, symbol)
    parts = [_own(bodies, PER_CLASS), *_bases(graph, bodies, v.EXTENDS)]
    if any(body.flags & v.BOTH_SIDES for body in bodies):
        parts.append(_of_instance(graph, symbol))
    # A concern's `included` block runs in the class that includes it, and has what that is given.
    parts += _bases(graph, bodies, v.EXTENDS_INCLUDERS) if symbol.flags & v.MODULE else ()
    for mixin in (*_bases(graph, bodies, v.PREPENDS), *_bases(graph, bodies, v.INCLUDES)):
        modules = [step.body for step in mixin.steps]
        parts.append(Ancestry([Step(module, PER_CLASS | v.FOR_INCLUDERS) for module in modules], mixin.libraries))
        parts += _bases(graph, modules, v.EXTENDS_INCLUDERS)
    return _joined([*parts, *_bases(graph, bodies, v.INHERITS, True), *_above_the_openings(graph, symbol, True)])


@inferred(())
def includers(graph: Graph, module: Symbol) -> Sequence[tuple[Symbol, bool]]:
    """The classes that name a module as a mixin, each with whether it extends it. Tests' count only for tests'."""
    found, step = [], Step(module, 0)
    for path in graph.holding(PASSES_ON, module.name, "ruby"):
        for symbol in graph.definitions(path):
            if symbol.kind != "class" or symbol.flags & (v.MODULE | v.WRAPPER):
                continue
            if module.file.is_test_code or not symbol.file.is_test_code:
                found += [(symbol, side) for side in (False, True) if step in of(graph, symbol, side).steps]
    return tuple(found)


def methods_at(step: Step, name: str) -> tuple[Symbol, ...]:
    """What one ancestor offers under a name. An attribute stands for its reader and its writer."""
    members = step.body.members
    found = [one for one in members.get(name, ()) if not one.flags & v.WRITE_ONLY]
    if name.endswith("="):
        found += [one for one in members.get(name[:-1], ()) if one.kind == "field" and not one.flags & _NO_WRITER]
    return tuple([one for one in found if _is_offered(one, step.side)])


_NO_WRITER: Final = v.VARIABLE | READ_ONLY


def _is_offered(member: Symbol, side: int) -> bool:
    if member.kind not in ("method", "field") or member.flags & v.VARIABLE:
        return False
    if member.flags & v.BOTH_SIDES:
        return not side & v.FOR_INCLUDERS or bool(member.flags & v.FOR_INCLUDERS)
    return member.flags & (PER_CLASS | side) == side
