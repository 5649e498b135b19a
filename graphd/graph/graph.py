"""The graph as a query sees it. Every read is recorded, which is how graphd knows what an answer depends on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from heapq import nsmallest
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import msgspec

from graphd.facts.compression import decompress
from graphd.facts.definitions import Detail
from graphd.facts.heads import introduced
from graphd.facts.keys import DECLARES, FILE_NAME, GLOBALS, INTRODUCES, SEPARATOR, USES, Namespace, names_in, split_keys
from graphd.facts.language import LIBRARY_ROOT, Files, Language
from graphd.facts.names import words
from graphd.facts.outline import Position, position_in, start_line_in
from graphd.facts.packed import PackedFacts, part
from graphd.facts.resources import PLAIN, outlined
from graphd.facts.sites import Use
from graphd.facts.words import PackedWords, Standing
from graphd.graph.index import Index
from graphd.graph.inputs import (
    BELOW,
    BODY,
    DECLARATIONS,
    EVERYTHING,
    EXISTS,
    KEY,
    LISTING,
    LOCAL_KEY,
    REPORT,
    REPOSITORIES,
    RESOURCES,
    SPELLED,
    TEXT,
    WORD,
    local_key,
)
from graphd.graph.memo import Memo, memoised
from graphd.graph.symbols import SourceFile, Symbol

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

_LONG_KEYS = 100_000
"""To search a generated file's keys for each of its names would cost their square."""
_decode_uses = msgspec.msgpack.Decoder(list[Use]).decode
_decode_detail = msgspec.msgpack.Decoder(Detail).decode


class Graph(ABC):
    """A `SourceFile` and its symbols show declarations alone. All else about a file has to be asked for here."""

    def __init__(self, languages: Sequence[Language], index: Index, memo: Memo) -> None:
        self.languages = tuple(languages)
        self._role_of = _roles_among(self.languages)
        self.memo = memo
        self._index = index
        self._declared = memo.inputs[DECLARATIONS]

    # Running a query.

    def checkpoint(self) -> None:
        """A point at which a long query may give way to others."""
        self.memo.tracker.checkpoint()

    def tie_to_files(self, arguments: tuple[object, ...]) -> bool:
        """Make the result being computed depend on the files of the symbols that it is about, so it goes when they do.

        False if one is not this graph's, such as a side of a diff: nothing would ever free that result.
        """
        is_lasting = True
        for argument in arguments:
            file = argument.file if type(argument) is Symbol else argument
            if type(file) is SourceFile and not file.is_library and self.file(file.path) is not file:
                is_lasting = False
        return is_lasting

    def temporary_file(self, path: str, facts: PackedFacts) -> SourceFile:
        """The facts as a file that is not published, and lasts as long as the running query."""
        file = self._source_file(path, facts)
        self.memo.tracker.at_end.append(file.release)
        return file

    def stand_in(self, path: str) -> Symbol:
        """For a file that has no symbol: a binary file, a manifest, or one that is gone. It lasts as the query does."""
        file = SourceFile(path, PLAIN, outlined(b""))
        self.memo.tracker.at_end.append(file.release)
        return file.symbols[0]

    @abstractmethod
    def temporary_overlay(self, files: Mapping[str, PackedFacts]) -> "Graph":
        """This graph with other facts for some files. It lasts as long as the running query."""

    def unparsed_files_read(self) -> set[str]:
        """The files with syntax errors, manifests too, that the running query has read so far."""
        return {mark for mark in self._marks() if SEPARATOR not in mark}

    def reports(self) -> list[tuple[str, str]]:
        """The path and the problem of each `report` that the running query has rested on so far."""
        reported = (mark.partition(SEPARATOR) for mark in self._marks())
        return sorted((path, problem) for path, _, problem in reported if problem)

    def _marks(self) -> set[str]:
        return {mark for entry in self.memo.tracker.reads if entry.marks for mark in entry.marks}

    # Files.

    def file(self, path: str) -> SourceFile | None:
        """A file, for its declarations alone."""
        if (entry := self._declared.get(path)) is not None:  # by far the commonest read
            self.memo.tracker.reads.add(entry)
            return self._index.get(path)
        if path.startswith(LIBRARY_ROOT):
            return _library(self.languages, path)
        self.memo.read(DECLARATIONS, path)
        return self._index.get(path)

    def body(self, path: str) -> SourceFile | None:
        """A file, any edit of which then counts as a change to the answer."""
        file = self._index.get(path)
        self.memo.read(BODY, path, path if file is not None and _is_amiss(file._facts) else None)
        return file

    def facts(self, file: SourceFile) -> PackedFacts:
        if self._index.get(file.path) is file:  # any other is a library's or temporary, and never changes
            self.body(file.path)
        return file._facts

    def source(self, file: SourceFile) -> bytes:
        return self.facts(file).source()

    def lines(self, file: SourceFile) -> Sequence[bytes]:
        return _lines_of(self.facts(file).text)

    def code_of(self, symbol: Symbol) -> bytes:
        """The whole lines on which a definition stands."""
        position = self.position(symbol)
        return b"\n".join(self.lines(symbol.file)[position.start_line - 1 : position.end_line])

    def used_names(self, file: SourceFile) -> list[str]:
        return names_in(USES, split_keys(self.facts(file).keys))

    def uses(self, file: SourceFile, name: str) -> list[Use]:
        """If `about_uses` has a result for the name, the read is recorded as narrowly as that was."""
        entry = self.memo.results.get(file.path, {}).get(name) if self._index.get(file.path) is file else None
        if entry is None:
            return _uses_in(self.facts(file), name)
        self.memo.tracker.reads.add(entry)
        return _uses_in(file._facts, name)

    def about_uses(
        self, path: str, name: str, function: "Callable[[Graph, SourceFile, str, list[Use]], _Result]"
    ) -> _Result | None:
        """What one function makes of a file's uses of one name. Most edits change few names, and keep the others'."""
        memo = self.memo
        table = memo.results[path]
        if (entry := table.get(name)) is not None:
            memo.tracker.reads.add(entry)
        result: _Result = entry.value if entry else memo.compute(table, name, _about_uses, (self, path, name, function))
        return result

    def aspect(self, file: SourceFile, of: Callable[[PackedFacts], _Result]) -> _Result:
        """What a quick function makes of a file's facts. An edit that leaves this equal does not count as a change."""
        if self._index.get(file.path) is not file:
            return of(file._facts)
        memo = self.memo
        table = memo.results[file.path]
        if (entry := table.get(of)) is not None:
            memo.tracker.reads.add(entry)
        result: _Result = entry.value if entry else memo.compute(table, of, _aspect, (self, file, of))
        return result

    # Definitions.

    def detail(self, symbol: Symbol) -> Detail:
        self.file(symbol.path)
        return _decode_detail(part(symbol.file._facts.details, symbol.index))

    def position(self, symbol: Symbol) -> Position:
        return position_in(self.facts(symbol.file).outline, symbol.index)

    def line(self, symbol: Symbol, offset: int) -> int:
        """The line of a site in a symbol."""
        return start_line_in(self.facts(symbol.file).outline, symbol.index) + offset

    # Keys. Whoever relies on a file that one of these names must also read that file.

    def holding(self, namespace: Namespace, name: str, family: str | None = None) -> list[str]:
        """The files indexed under a key: all, or those of one family of languages."""
        key = namespace + name
        self.memo.read(KEY, key)
        paths = self._index.holding(key)
        if family is not None:
            paths = [path for path in paths if (file := self._index.get(path)) and file.language.family == family]
        return sorted(paths)

    def holding_in(self, directory: str, namespace: Namespace, name: str) -> list[str]:
        """Of one directory's own files. Those elsewhere are out of the query's scope, whatever they spell."""
        key = namespace + name
        self.memo.read(LOCAL_KEY, local_key(directory, key))
        return sorted(filter(self._index.listing(directory).__contains__, self._index.holding(key)))

    def has_key(self, namespace: Namespace, name: str) -> bool:
        """Unless it is False, follow it with `holding`."""
        key = namespace + name
        self.memo.read(KEY, key)
        return bool(self._index.holding(key))

    def is_held_by(self, namespace: Namespace, name: str, count: int) -> bool:
        """Whether at least so many files are indexed under a key."""
        key = namespace + name
        self.memo.read(KEY, key)
        paths = self._index.holding(key)
        return len(paths) >= count and all(map(self.file, nsmallest(count, paths)))

    # Words outside code: in strings, and in files that are no code.

    def mentioning(self, word: str, in_code_alone: bool = False) -> dict[str, Standing]:
        """The files that hold the word, sorted."""
        self.memo.read(WORD, word)
        found = self._index.words.holding(word, in_code_alone)
        for path in found:
            self.memo.read(TEXT, path)
        return dict(sorted(found.items()))

    def spelling(self, sought: Iterable[str]) -> dict[str, list[str]]:
        """For each word, the source files that hold it in their code, sorted. It goes through the text of them all."""
        found: dict[str, list[str]] = {word: [] for word in sought}
        for word in found:
            self.memo.read(SPELLED, word)
        for path in sorted(self._index.paths()) if found else ():
            self.checkpoint()
            for word in self._spelled_in(path, found):
                self.body(path)
                found[word].append(path)
        return found

    def _spelled_in(self, path: str, sought: Iterable[str]) -> frozenset[str]:
        file = self._index.get(path)
        text = file._facts.source() if file and not file.is_manifest else b""
        likely = [word for word in sought if word.encode(errors="replace") in text]
        return (
            words(file.language.syntax.without_comments(text)).intersection(likely) if file and likely else frozenset()
        )

    def words(self, path: str) -> PackedWords:
        return self._text_facts(path).words

    def text(self, path: str) -> bytes:
        """Empty if the file is too large for its text to be kept."""
        return self._text_facts(path).source()

    def has_text(self, path: str) -> bool:
        return bool(self._text_facts(path).text)

    def _text_facts(self, path: str) -> PackedFacts:
        self.memo.read(TEXT, path)
        return self._index.words.get(path) or PackedFacts()

    # The whole graph, or a folder of it.

    def all_paths(self) -> list[str]:
        self.memo.read(EVERYTHING, "")
        return sorted(self._index.paths())

    def all_names(self, namespace: Namespace) -> list[str]:
        self.memo.read(EVERYTHING, "")
        return names_in(namespace, self._index.keys())

    def count_holding(self, namespace: Namespace, name: str) -> int:
        """For a query that goes through `all_names`. Like that, it depends on every file."""
        self.memo.read(EVERYTHING, "")
        return len(self._index.holding(namespace + name))

    def paths_below(self, directory: str) -> list[str]:
        self.memo.read(BELOW, directory)
        start = f"{directory}/" if directory else ""
        return sorted(path for path in self._index.paths() if path.startswith(start))

    def resources_below(self, directory: str) -> Sequence[str]:
        self.memo.read(RESOURCES, directory)
        return self._index.resources_below(directory)

    # For layouts: the protocol `Files`.

    def exists(self, path: str) -> bool:
        self.memo.read(EXISTS, path)
        return (file := self._index.get(path)) is not None and not file.is_resource

    def is_directory(self, path: str) -> bool:
        self.memo.read(EXISTS, path)
        return self._index.files_below(path) > 0

    def listing(self, directory: str) -> Sequence[str]:
        self.memo.read(LISTING, directory)
        return sorted(self._index.listing(directory))

    def manifests(self, file_name: str) -> Sequence[str]:
        return self.holding(FILE_NAME, file_name)

    def repositories(self) -> Sequence[str]:
        self.memo.read(REPOSITORIES, "")
        return self._index.repositories

    def notes(self, path: str) -> Any:
        file = self.file(path)
        if file is not None and file._facts.problem:
            self.body(path)  # so that the answer lists it among its `problems`
        return None if file is None else file.notes

    def report(self, path: str, problem: str) -> None:
        mark = f"{path}{SEPARATOR}{problem}"
        self.memo.read(REPORT, mark, mark)

    def declaring(self, name: str, directory: str | None = None) -> Sequence[str]:
        return _declaring(self, name, directory)

    def declaring_among(self, name: str, read: Set[str]) -> list[str]:
        """Of files whose declarations the caller has read. No other can matter, so the name itself is not recorded."""
        return sorted(read & {*self._index.holding(DECLARES + name)})

    def introducing(self, name: str) -> Sequence[str]:
        return self.holding(INTRODUCES, introduced(name))

    def declaring_globally(self, name: str) -> Sequence[str]:
        return self.holding(GLOBALS, name)

    def any_introduces(self, name: str, counts: Callable[[str], bool]) -> bool:
        key = INTRODUCES + introduced(name)
        if (witness := min(filter(counts, self._index.holding(key)), default=None)) is None:
            self.memo.read(KEY, key)
            return False
        self.file(witness)
        return True

    def using(self, name: str) -> Sequence[str]:
        return self.holding(USES, name)

    def definitions(self, path: str) -> Sequence[Symbol]:
        file = self.file(path)
        return () if file is None else file.symbols

    def remember(self, function: Callable[[Files, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        result: _Result = _remember(self, function, arguments)
        return result

    def is_read_by_a_language(self, path: str) -> bool:
        """It depends on the path alone."""
        return self._role_of(path.rpartition("/")[2]).language is not PLAIN

    def _source_file(self, path: str, facts: PackedFacts) -> SourceFile:
        language, is_manifest = self._role_of(path.rpartition("/")[2])
        return SourceFile(path, language, facts, is_manifest)


def _is_amiss(facts: PackedFacts) -> bool:
    return facts.syntax_errors or bool(facts.problem)


@lru_cache(maxsize=2)
def _lines_of(text: bytes) -> Sequence[bytes]:
    """A query may ask for a file's lines once for each of its symbols."""
    return decompress(text).split(b"\n") if text else ()


@lru_cache(maxsize=2)
def _positions_of(keys: str) -> dict[str, int]:
    return {key: position for position, key in enumerate(split_keys(keys))}


def _uses_in(facts: PackedFacts, name: str) -> list[Use]:
    # The keys of uses come first, and the parts of `facts.uses` are in their order.
    if len(facts.keys) > _LONG_KEYS:
        position = _positions_of(facts.keys).get(USES + name)
        return [] if position is None else _decode_uses(part(facts.uses, position))
    keys = f"{SEPARATOR}{facts.keys}{SEPARATOR}"
    found = keys.find(f"{SEPARATOR}{USES}{name}{SEPARATOR}")
    return [] if found < 0 else _decode_uses(part(facts.uses, keys.count(SEPARATOR, 0, found)))


def _about_uses(graph: Graph, path: str, name: str, function: Callable[..., Any]) -> Any:
    file = graph.file(path)
    if file is None:
        return None
    if file._facts.syntax_errors:
        graph.body(path)  # so that the answer lists the file among its `syntax_errors`
    return function(graph, file, name, _uses_in(file._facts, name))


def _aspect(graph: Graph, file: SourceFile, of: Callable[[PackedFacts], Any]) -> Any:
    graph.file(file.path)
    if file._facts.syntax_errors:
        graph.body(file.path)
    return of(file._facts)


class _Role(NamedTuple):
    language: Language
    is_manifest: bool = False


@cache
def _roles_among(languages: tuple[Language, ...]) -> Callable[[str], _Role]:
    @lru_cache(maxsize=4096)
    def role_of(file_name: str) -> _Role:
        for language in languages:
            if language.dialect(file_name) is not None:
                return _Role(language)
            if language.manifest_dialect(file_name) is not None:
                return _Role(language, is_manifest=True)
        return _Role(PLAIN)

    return role_of


@cache
def _stub(language: Language, path: str, name: str) -> SourceFile:
    return SourceFile(path, language, language.library(name))


@lru_cache(maxsize=4096)
def _library(languages: tuple[Language, ...], path: str) -> SourceFile | None:
    """Code and manifests may hold absolute paths too, which lead nowhere."""
    language_name, _, name = path.removeprefix(LIBRARY_ROOT).partition("/")
    language = next((language for language in languages if language.name == language_name), None)
    return _stub(language, path, name) if language is not None and name in language.stubs else None


@memoised
def _declaring(graph: Graph, name: str, directory: str | None) -> Sequence[str]:
    paths = graph.holding(DECLARES, name) if directory is None else graph.holding_in(directory, DECLARES, name)
    # A file that drops the name no longer holds it in its bytes, so only having been read puts it in scope.
    for path in paths:
        graph.file(path)
    return paths


@memoised
def _remember(graph: Graph, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(graph, *arguments)
