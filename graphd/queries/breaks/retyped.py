"""The uses of a parameter, a result or a field whose type is plainly another. They are suspects: no type is checked."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Final

from graphd.facts.arguments import match_arguments
from graphd.facts.compression import decompress
from graphd.facts.definitions import CONSTRUCTOR, PROPERTY, RECEIVER
from graphd.facts.language import Language
from graphd.facts.surroundings import Point, Surroundings
from graphd.graph import Graph
from graphd.graph.dependents import links_into
from graphd.graph.links import Link, LocatedSite
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.signatures import Parameters, explicit_parameters
from graphd.graph.resolve.values import Type, Unknown, is_known
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.likeness import differ, is_a_bound, still_serves, still_takes
from graphd.queries.breaks.versions import Versions

_REMEMBERED_FILES: Final = 256


def uses_of_retyped(versions: Versions, earlier: Symbol, symbol: Symbol) -> Iterator[Break]:
    """Code that the diff itself has edited is left out, as it has probably been brought up to date."""
    graph = versions.now
    if symbol.is_class or len(symbol.definitions()) > 1 or len(earlier.definitions()) > 1:
        return
    change = _Retyping(versions, earlier, symbol)
    by_file: dict[SourceFile, list[tuple[Link, str, LocatedSite]]] = {}
    for link, edge in links_into(graph, symbol) if change.matters else ():
        if edge == "imports" or link.runs or (edge == "dispatch" and not symbol.flags & CONSTRUCTOR):
            continue
        for site in link.located(graph):
            is_up_to_date = versions.is_edited(link.file) and not versions.has_same_text(site.holder.owner)
            if not is_up_to_date and change.doubt_about(link, site, Surroundings()):
                by_file.setdefault(link.file, []).append((link, edge, site))
    for file, sites in by_file.items():
        graph.checkpoint()
        surroundings = _surroundings(graph, file, tuple([Point(site.line, site.column) for _, _, site in sites]))
        for link, edge, site in sites:
            around = surroundings.get(Point(site.line, site.column), Surroundings())
            if detail := change.doubt_about(link, site, around):
                fault = Fault("signature", symbol, detail, is_sure=False)
                yield Break(fault, site.holder.owner, link.name, site.line, site.column, edge)


class _Retyping:
    """How the types of one definition have changed."""

    def __init__(self, versions: Versions, earlier: Symbol, symbol: Symbol) -> None:
        self.versions, self.symbol = versions, symbol
        self.is_called = symbol.kind in ("function", "method") and not symbol.flags & PROPERTY
        self.held_before, self.held = declared(versions.before, earlier), declared(versions.now, symbol)
        gives_nothing_now = self.is_called and not self.held and is_known(self.held_before)
        is_another = gives_nothing_now or differ(versions, self.held_before, self.held)
        self.holds_another = is_another and not symbol.flags & CONSTRUCTOR
        self.parameters = explicit_parameters(versions.now, symbol, Unknown())
        parameters_before = explicit_parameters(versions.before, earlier, Unknown())
        self.retyped = _retyped_parameters(versions, parameters_before, self.parameters)
        self.is_resized = len(self.parameters.written) != len(parameters_before.written)
        self.matters = self.holds_another or bool(self.retyped) or self.is_resized

    def doubt_about(self, link: Link, site: LocatedSite, around: Surroundings) -> str:
        """Empty if the change is nothing to the site."""
        name = f"`{self.symbol.dotted_name}`"
        if site.role == "cover" or (site.role == "match" and site.shape is not None and site.shape.spreads):
            return ""  # the pattern leaves the payload out
        for index in self._doubtful_parameters(link, site, around):
            parameter = self.parameters.written[index].name
            return f"{f'The parameter `{parameter}`' if parameter else 'A parameter'} of {name} has another type now."
        must_fit = site.shape is not None or semantics_of(link.file).rules.callbacks_fit_exactly
        if self.is_resized and site.role == "read" and must_fit:
            return f"{name} takes another number of arguments than it did."
        if not self.holds_another or still_serves(self.versions, link.file, around, self.held_before, self.held):
            return ""
        return f"The result of {name} has another type now." if self.is_called else f"{name} has another type now."

    def _doubtful_parameters(self, link: Link, site: LocatedSite, around: Surroundings) -> Iterator[int]:
        if site.shape is None:
            return
        taking = match_arguments(self.parameters.written, site.shape).parameter_of
        is_in_order = not (site.shape.spreads or site.shape.spreads_keywords) and len(around.arguments) == len(taking)
        arguments = around.arguments[bool(link.unbound and self.symbol.flags & RECEIVER) :] if is_in_order else ()
        for position, index in enumerate(taking):
            if index is not None and index in self.retyped:
                given = arguments[position] if position < len(arguments) else None
                if not still_takes(
                    self.versions.now, link.file, given, self.retyped[index], self.parameters.types[index]
                ):
                    yield index


def _retyped_parameters(versions: Versions, before: Parameters, now: Parameters) -> dict[int, Type]:
    """By its present index, the type that each had. One is known by its name or, if that is new, by its place."""
    by_name = {parameter.name: type_ for parameter, type_ in zip(*before, strict=True)}
    retyped = {}
    for index, (parameter, type_) in enumerate(zip(*now, strict=True)):
        in_its_place = before.types[index] if len(before.types) == len(now.types) else ()
        if differ(versions, was := by_name.get(parameter.name, in_its_place), type_) and not is_a_bound(type_):
            retyped[index] = was
    return retyped


def _surroundings(graph: Graph, file: SourceFile, points: tuple[Point, ...]) -> Mapping[Point, Surroundings]:
    text, dialect = graph.facts(file).text, file.language.dialect(PurePosixPath(file.path).name)
    return _read_again(file.language, text, dialect, points) if text and dialect is not None else {}


@lru_cache(_REMEMBERED_FILES)
def _read_again(
    language: Language, compressed_text: bytes, dialect: str, points: tuple[Point, ...]
) -> Mapping[Point, Surroundings]:
    return language.surroundings(decompress(compressed_text), dialect, points)
