"""Strings, templates and settings that probably meant something that a diff deleted, moved or re-signed."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from graphd.facts.arguments import accepts, is_required
from graphd.facts.definitions import ENTRY, LOCAL, TEST, WRAPPED
from graphd.facts.keys import DECLARES, USES
from graphd.facts.sites import CallShape
from graphd.facts.words import Standing
from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.queries.breaks.found import Stray
from graphd.queries.breaks.spelling import is_distinctive, last_word
from graphd.queries.breaks.versions import Versions
from graphd.queries.mentions.addresses import address_of
from graphd.queries.mentions.hits import Form, Hit, files_mentioning, hits, kind_of
from graphd.queries.possible import passed_parameters

_OF_THE_PAST: Final = re.compile(r"(?:^|/)(?:migrations?|alembic|changelog[^/]*|__snapshots__)/", re.IGNORECASE)
"""Folders whose files name things as they once were."""
_REFLECTS: Final = re.compile(
    r"\b(?:[gs]etattr|attrgetter|methodcaller|patch\.object|spyOn|stub|invoke|get(?:Declared)?(?:Method|Field)"
    r"|(?:Method|Field)ByName|(?:Method|Field)Source)\b"
)
_WORD: Final = re.compile(r"\w+")


def strays_of_lost(versions: Versions, lost: Iterable[Symbol]) -> Iterator[Stray]:
    """`lost` are definitions, imports and files of the older version that are no longer where they were."""
    for symbol in lost:
        versions.now.checkpoint()
        if " " in symbol.name or _is_local(symbol) or _is_still_offered(versions, symbol):
            continue
        detail = f"This probably means `{symbol.dotted_name or symbol.path}`, which is no longer there."
        for hit in _probable_hits(versions, symbol):
            yield Stray(hit, address_of(symbol).name, symbol, "deleted", detail)


def strays_of_resigned(versions: Versions, earlier: Symbol, symbol: Symbol) -> Iterator[Stray]:
    """What a setting or a template calls is given arguments that cannot be seen, but that used to be enough."""
    if symbol.kind not in ("function", "method") or symbol.flags & (WRAPPED | TEST) or _is_local(symbol):
        return
    required = [parameter for parameter in passed_parameters(versions.before, earlier) if is_required(parameter)]
    keywords = tuple([parameter.name for parameter in required if parameter.passing == "keyword"])
    least = CallShape(len(required) - len(keywords), keywords)
    if any(accepts(passed_parameters(versions.now, definition), least) for definition in symbol.definitions()):
        return
    detail = f"This probably calls `{symbol.dotted_name}`, which takes other arguments now."
    for hit in _probable_hits(versions, symbol):
        # A test that names a function in a string replaces it, and does not call it.
        is_run = kind_of(versions.now, hit.path) == "other" or not _is_test_code(versions.now, hit.path)
        if is_run and not versions.is_in_the_diff(hit.path):
            yield Stray(hit, symbol.name, symbol, "signature", detail)


def _probable_hits(versions: Versions, symbol: Symbol) -> Iterator[Hit]:
    graph, name = versions.now, address_of(symbol).name
    files = {
        path: standing for path, standing in files_mentioning(graph, name).items() if not _OF_THE_PAST.search(path)
    }
    meaning = _Meaning(graph, symbol) if files else None
    for path, standing in files.items():
        graph.checkpoint()
        kind = kind_of(graph, path)
        if meaning and (kind == "other" or (kind == "string" and standing == Standing.MARKED)):
            # A file that comes with the diff has the old word for a reason of its own.
            only_by_address = versions.is_added(path)
            yield from (
                hit for hit in hits(graph, path, name) if meaning.is_meant_by(hit, kind == "other", only_by_address)
            )


class _Meaning:
    """Whether a hit means one symbol, rather than a namesake or nothing in particular."""

    def __init__(self, graph: Graph, symbol: Symbol) -> None:
        self._graph, self._symbol, self._address = graph, symbol, address_of(symbol)
        name = self._address.name
        files = [file for path in graph.holding(DECLARES, name) if (file := graph.file(path))]
        self._rivals = [other for file in files for other in file.named(name) if other.id != symbol.id]
        self._is_a_member, self._owner = self._address.is_a_member, "".join(self._address.outer[-1:])
        self._is_unique = not self._rivals and name not in symbol.file.language.library_words
        self._is_telling = self._is_unique and is_distinctive(name)

    def is_meant_by(self, hit: Hit, is_outside_code: bool, only_by_address: bool) -> bool:
        symbol = self._symbol
        if hit.form == Form.PROSE or (hit.form == Form.PART and symbol.index):
            return False
        if self._is_addressed_by(hit):
            return not any(address_of(rival).is_spelled_by(hit) for rival in self._rivals)
        if only_by_address or not symbol.index or symbol.kind == "alias":
            return False
        if hit.form == Form.MEMBER:
            return self._is_a_member and (hit.is_in_a_tag or hit.is_called) and self._is_probably_the_receivers(hit)
        if hit.form == Form.ALONE:
            return self._is_named_alone(hit, is_outside_code)
        return self._is_telling and (hit.is_in_a_tag or hit.is_called) and is_outside_code and not self._is_a_member

    def _is_addressed_by(self, hit: Hit) -> bool:
        if not self._address.is_spelled_by(hit):
            return False
        if not self._symbol.index or self._symbol.kind == "alias":
            return hit.qualifier[-1] in self._address.outer[-2:] and not self._is_another_files(hit)
        return True

    def _is_another_files(self, hit: Hit) -> bool:
        """A module's name is often also that of a folder, or of a file of another kind."""
        if self._symbol.index:
            return False
        following = re.search(rf"{re.escape(self._address.name)}(/|\.\w+)?", hit.text)
        if hit.form == Form.PART and following is not None and following[1] not in (None, f".{self._address.suffix}"):
            return True
        return self._graph.is_directory(self._symbol.path.rpartition(".")[0])

    def _is_probably_the_receivers(self, hit: Hit) -> bool:
        receiver = last_word("".join(hit.qualifier[-1:]))
        if any(rival.parent is not None and last_word(rival.parent.name) == receiver for rival in self._rivals):
            return False
        return self._is_telling or (bool(receiver) and receiver == last_word(self._owner))

    def _is_named_alone(self, hit: Hit, is_outside_code: bool) -> bool:
        symbol = self._symbol
        names_the_owner = self._owner in _WORD.findall(hit.text)
        if _REFLECTS.search(hit.text):
            return self._is_unique or names_the_owner
        if not self._is_a_member:
            is_data = symbol.kind == "variable"  # a constant often has the name of a key, which outlives it
            is_registered = bool(symbol.flags & ENTRY)
            return (self._is_telling and not is_data and (is_outside_code or is_registered)) or self._is_listed(hit)
        if not self._is_telling:
            return False
        knows_the_owner = self._graph.words(hit.path).standing(self._owner) != Standing.ABSENT
        return knows_the_owner if is_outside_code else hit.path in self._graph.holding(USES, self._owner)

    def _is_listed(self, hit: Hit) -> bool:
        """Among the names that its own file exports."""
        file = self._graph.file(hit.path) if hit.path == self._symbol.path else None
        return file is not None and bool(file.symbols) and self._symbol.name in (file.exports or ())


def _is_local(symbol: Symbol) -> bool:
    is_own_import = symbol.kind == "alias" and bool(symbol.flags & LOCAL)
    return is_own_import or any(outer.kind in ("function", "method") for outer in symbol.ancestors())


def _is_test_code(graph: Graph, path: str) -> bool:
    file = graph.file(path)
    return file is not None and file.is_test_code


def _is_still_offered(versions: Versions, symbol: Symbol) -> bool:
    """Whether its module now imports the name, or its class inherits it."""
    scope = symbol.parent and versions.later(symbol.parent)
    if scope is None or scope.path != symbol.path:
        return False
    if (owner := lineage.class_of(versions.now, scope)) is not None:
        return any(symbol.name in base.members for base in lineage.of(versions.now, owner).ancestors)
    may_take_it_in = any(not wildcard.flags & LOCAL for wildcard in scope.members.get(WILDCARDS, ()))
    return symbol.name in scope.members or (may_take_it_in and bool(versions.now.declaring(symbol.name)))
