"""An answer's `mentions`. Files are counted by their words alone, and only the likeliest are opened."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Final, NamedTuple

from graphd.facts.words import ANY_WORD, MAX_KEPT_TEXT_BYTES, Standing
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import Mentioned, MentionSite, Problem
from graphd.queries.mentions.accessors import property_hits
from graphd.queries.mentions.addresses import Address, address_of
from graphd.queries.mentions.hits import Form, Hit, Kind, files_mentioning, hits, kind_of_mention

_SPARE_FILES: Final = 50
"""How many files are opened beyond the limit, in the hope of a likelier site."""
_REMEDY: Final = "search it yourself, or add it to `exclude` in graphd.toml"


class _Rank(IntEnum):
    ADDRESS = 0
    ADDRESS_IN_DOCS = 1
    USE = 2
    """A word that a template, a setting or a string has as code would."""
    WORD = 3
    CODE_IN_DOCS = 4
    PROSE = 5
    PROSE_IN_DOCS = 6


class _Candidate(NamedTuple):
    at_best: _Rank
    path: str
    name: str
    kind: Kind


class _Site(NamedTuple):
    rank: _Rank
    ordinal: int
    """In its file, so that every file of one rank is listed before any is listed twice."""
    hit: Hit
    name: str
    kind: Kind


@dataclass
class Mentions:
    groups: list[Mentioned] = field(default_factory=list)
    files_outside_docs: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    is_cut: bool = False


def mentions_of(graph: Graph, symbols: Iterable[Symbol], limit: int) -> Mentions:
    addresses: dict[str, list[Address]] = {}
    as_properties: dict[str, set[Hit]] = {}
    for symbol in symbols:
        for name in _names_in_text(graph, symbol):
            addresses.setdefault(name, []).append(address_of(symbol))
            as_properties.setdefault(name, set()).update(property_hits(graph, symbol))
    found, candidates, file_counts = Mentions(), [], {}
    for name, own in addresses.items():
        graph.checkpoint()
        files = files_mentioning(graph, name)
        candidates += [_candidate(graph, path, name, standing, own) for path, standing in files.items()]
        if paths := {*files, *(hit.path for hit in as_properties[name])}:
            file_counts[name] = len(paths)
    found.files_outside_docs = {candidate.path for candidate in candidates if candidate.kind != "docs"}
    property_sites = [_Site(_Rank.USE, 0, hit, name, "other") for name, own in as_properties.items() for hit in own]
    found.files_outside_docs.update(site.hit.path for site in property_sites)
    found.problems = _problems(graph, candidates) if addresses else []

    sites, found.is_cut = _likeliest(graph, sorted(candidates), addresses, limit)
    if property_sites:
        in_order = sorted([*property_sites, *sites])
        sites = list({(site.name, site.hit.path, site.hit.line): site for site in in_order}.values())
        sites, found.is_cut = sites[:limit], found.is_cut or len(sites) > limit
    listed: dict[str, list[MentionSite]] = {}
    for site in sites:
        record = MentionSite(file_path=site.hit.path, line=site.hit.line, kind=site.kind, text=site.hit.text)
        listed.setdefault(site.name, []).append(record)
    for name in list({**listed, **file_counts})[: max(limit, 1)]:
        found.groups.append({"name": name, "file_count": file_counts[name], "sites": listed.get(name, [])})
    return found


def _names_in_text(graph: Graph, symbol: Symbol) -> list[str]:
    if not symbol.index or " " in symbol.name:  # a test's title is a string itself
        return []
    if symbol.parent_index or symbol.name != semantics_of(symbol.file).vocabulary.anonymous_export:
        return [symbol.name]
    # One that has no name of its own goes by its file's, as a component does.
    own = symbol.file.language.layout.import_names(graph, symbol.path)
    return [symbol.path.rpartition("/")[2], *(name for name in own if name[0].isupper())]


def _candidate(graph: Graph, path: str, name: str, standing: Standing, addresses: list[Address]) -> _Candidate:
    kind, words = kind_of_mention(graph, path, name), graph.words(path)
    qualifiers = (word for address in addresses for word in address.outer[-3:])
    if standing == Standing.MARKED and any(words.standing(word) == Standing.MARKED for word in qualifiers):
        rank = _Rank.ADDRESS_IN_DOCS if kind == "docs" else _Rank.ADDRESS
    elif kind == "docs":
        rank = _Rank.CODE_IN_DOCS if standing == Standing.MARKED else _Rank.PROSE_IN_DOCS
    else:
        rank = _Rank.USE if standing == Standing.MARKED or kind == "other" else _Rank.PROSE
    return _Candidate(rank, path, name, kind)


def _likeliest(
    graph: Graph, candidates: list[_Candidate], addresses: dict[str, list[Address]], limit: int
) -> tuple[list[_Site], bool]:
    """Also whether any was left out. The candidates are in order."""
    sites: list[_Site] = []
    counts = [0] * len(_Rank)
    opened = 0
    for candidate in candidates[: limit + _SPARE_FILES]:
        if sum(counts[: candidate.at_best + 1]) >= limit:
            break
        graph.checkpoint()
        opened += 1
        ranked = [
            (_rank(hit, candidate.kind, addresses[candidate.name]), hit)
            for hit in hits(graph, candidate.path, candidate.name)
        ]
        best_on_each_line = {hit.line: (rank, hit) for rank, hit in sorted(ranked, reverse=True)}
        in_order = sorted(best_on_each_line.values())
        sites += [
            _Site(rank, ordinal, hit, candidate.name, candidate.kind) for ordinal, (rank, hit) in enumerate(in_order)
        ]
        for rank, _ in in_order:
            counts[rank] += 1
    return sorted(sites)[:limit], opened < len(candidates) or len(sites) > limit


def _rank(hit: Hit, kind: Kind, addresses: list[Address]) -> _Rank:
    if hit.form != Form.PROSE and any(address.is_spelled_by(hit) for address in addresses):
        return _Rank.ADDRESS_IN_DOCS if kind == "docs" else _Rank.ADDRESS
    if kind == "docs":
        return _Rank.PROSE_IN_DOCS if hit.form == Form.PROSE else _Rank.CODE_IN_DOCS
    if hit.form == Form.PROSE:
        return _Rank.PROSE
    return _Rank.USE if hit.form <= Form.ALONE or hit.is_in_a_tag or hit.is_called else _Rank.WORD


@memoised
def _unsearched(graph: Graph) -> list[str]:
    return list(graph.mentioning(ANY_WORD))


def _problems(graph: Graph, candidates: list[_Candidate]) -> list[Problem]:
    errors = dict.fromkeys(_unsearched(graph), f"it is too large to be searched for names; {_REMEDY}")
    for candidate in candidates:
        if not graph.has_text(candidate.path):
            limit = f"{MAX_KEPT_TEXT_BYTES // 2**20} MiB"
            errors.setdefault(
                candidate.path, f"it holds `{candidate.name}`, but lines are kept only up to {limit}; {_REMEDY}"
            )
    return [{"file_path": path, "error": error} for path, error in sorted(errors.items())]
