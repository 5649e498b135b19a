"""The graph: an index that queries can read only in ways that are recorded."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from heapq import nsmallest
from itertools import takewhile
from typing import Any, Final, TypeVar, TypeVarTuple
from weakref import WeakSet

from graphd.facts.definitions import DECLARES, START_LINE, Detail
from graphd.facts.language import LIBRARY_ROOT, Files, Language
from graphd.facts.names import anchor
from graphd.facts.packed import PackedFacts
from graphd.freshness.paths import directories_above
from graphd.freshness.scope import Footprint, Lag
from graphd.graph.index import MANIFEST_KEY, Index, LayeredIndex, keys_of
from graphd.graph.limits import MAX_MEMO_ENTRIES, MEMO_ENTRIES_PER_KEY, MIN_MEMO_ENTRIES
from graphd.graph.memo import Entry, Memo, Tracker, is_under, memoised
from graphd.graph.symbols import SourceFile, Symbol, names_used_otherwise

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

# The kinds of input.
_DECLARATIONS: Final = "declarations"
_BODY: Final = "body"
_EXISTS: Final = "exists"
_LISTING: Final = "listing"
_BELOW: Final = "below"
_KEY: Final = "key"
_EVERYTHING: Final = "everything"

_SHORT_SEARCH: Final = 1000


class Graph:
    def __init__(self, languages: Sequence[Language], base: "Graph | None" = None) -> None:
        self.languages = tuple(languages)
        self._index: Index = Index() if base is None else LayeredIndex(base._index)
        self.memo: Memo = Memo(Tracker() if base is None else base.memo.tracker)
        self._declared = self.memo.inputs[_DECLARATIONS]
        self._overlays: WeakSet[Graph] = WeakSet()
        self._manifests: dict[str, str] = {}

    # Changing it.

    def publish(self, path: str, facts: PackedFacts | None) -> None:
        """Replace one file's facts. With None the file goes or, in an overlay, is its base's again."""
        index = self._index
        seen, own = index.get(path), index.files.get(path)
        if facts == (own and own.facts):
            return
        before = None if seen is None else seen.facts
        seen_keys = keys_of(seen)
        if facts is None:
            index.remove(path)
            self._manifests.pop(path, None)
        elif own is not None and own.is_declared_by(facts):
            own.facts = facts
        else:
            index.put(self._source_file(path, facts))
        now = index.get(path)
        if facts is not None and now is not None and now.is_manifest:
            self._manifests[path] = facts.problem
        keys = keys_of(now)
        if own is None:
            index.post(path, keys)
        else:
            old, new = set(seen_keys), set(() if facts is None else keys)
            index.unpost(path, old - new)
            index.post(path, new - old)
        if self.memo.size or self._overlays:
            changed_keys = set(seen_keys).symmetric_difference(keys) if seen_keys else keys
            changed: dict[str, Collection[str]] = {_EVERYTHING: [""], _BODY: [path], _KEY: changed_keys}
            if now is None or seen is None:
                alone, above = 0 if now is None else 1, list(directories_above(path))
                emptied_or_filled = takewhile(lambda each: index.files_below(each) == alone, above)
                changed |= {_EXISTS: [path, *emptied_or_filled], _LISTING: above[:1], _BELOW: above}
            if now is not seen:
                changed[_DECLARATIONS] = [path]
            names = names_used_otherwise(before, now.facts) if now is seen and now and before else None
            self._invalidate(changed, path, names)
        if own is not None and own is not now:
            own.release()

    def overlay(self) -> "Graph":
        """A graph that follows this one, with files of its own on top."""
        overlay = Graph(self.languages, self)
        self._overlays.add(overlay)
        return overlay

    def passing_overlay(self) -> "Graph":
        """One that lasts as long as the running query."""
        overlay = self.overlay()
        self.memo.tracker.at_end.append(overlay.close)
        return overlay

    def passing_file(self, path: str, facts: PackedFacts) -> SourceFile:
        """The facts as a file that is not published, and lasts as long as the running query."""
        file = self._source_file(path, facts)
        self.memo.tracker.at_end.append(file.release)
        return file

    def tidy(self) -> None:
        """Keep memory level. Call it outside any query."""
        self.memo.tidy(min(MIN_MEMO_ENTRIES + MEMO_ENTRIES_PER_KEY * self._index.key_count, MAX_MEMO_ENTRIES))

    def close(self) -> None:
        """Free it now, and not when the garbage collector next runs."""
        self.memo.clear()
        for file in self._index.files.values():
            file.release()

    def _invalidate(self, changed: Mapping[str, Collection[str]], path: str, names: Collection[str] | None) -> None:
        """`names` are those of the file's uses that have changed. With None, all may have."""
        for kind, texts in changed.items():
            self.memo.invalidate(kind, texts)
        if uses := self.memo.results.get(path):
            self.memo.kill([entry for name, entry in uses.items() if names is None or name in names])
        if not uses:
            self.memo.results.pop(path, None)
        for overlay in self._overlays or ():
            overlay._invalidate(changed, path, names)

    def _source_file(self, path: str, facts: PackedFacts) -> SourceFile:
        name = path.rpartition("/")[2]
        for language in self.languages:
            if language.dialect(name) is not None:
                return SourceFile(path, language, facts)
            if language.manifest_dialect(name) is not None:
                return SourceFile(path, language, facts, is_manifest=True)
        raise ValueError(f"no language reads {path}")

    # For the daemon. These reads are not recorded.

    def holds(self, path: str) -> bool:
        return self._index.get(path) is not None

    def holds_below(self, directory: str) -> bool:
        return self._index.files_below(directory) > 0

    @property
    def file_count(self) -> int:
        return len(self._index.files) - len(self._manifests)

    def count(self, key: str) -> int:
        """How many files are indexed under a key."""
        return len(self._index.holding(key))

    def problems(self) -> list[tuple[str, str]]:
        return sorted((path, problem) for path, problem in self._manifests.items() if problem)

    def lags(self, files: Iterable[tuple[str, Collection[str] | None, bool]]) -> list[Lag]:
        """Describe lagging files, each given as its path, the names in it and whether it is on disk."""
        get = self._index.get
        lagging = [(path, names, on_disk, get(path) is not None) for path, names, on_disk in files]
        going = Counter(
            each for path, _, on_disk, held in lagging if held and not on_disk for each in directories_above(path)
        )
        known: dict[str, tuple[str, ...]] = {}

        def may_come_or_go(path: str) -> tuple[str, ...]:
            if (directory := path.rpartition("/")[0]) not in known:
                above = directories_above(path)
                known[directory] = tuple([each for each in above if self._index.files_below(each) == going[each]])
            return known[directory]

        return [
            Lag(path, names, False) if on_disk == held else Lag(path, names, True, may_come_or_go(path))
            for path, names, on_disk, held in lagging
        ]

    def plain_footprint(self, reads: set[Entry], paths: Collection[str]) -> Footprint | None:
        """The part of a footprint that puts all these files in scope, if a short search shows that they were read."""
        if not all(is_under(self._declared.get(path), reads, _SHORT_SEARCH) for path in paths):
            return None
        return Footprint(paths=set(paths), everything=is_under(self.memo.inputs[_EVERYTHING].get(""), reads))

    # For queries.

    def checkpoint(self) -> None:
        """A point outside any inference at which a long query may give way to others."""
        self.memo.tracker.checkpoint()

    def anchor(self, arguments: tuple[object, ...]) -> bool:
        """Tie a result to the files of the symbols that it is about, so that it goes when they do.

        False if one is not this graph's, such as a side of a diff: nothing would ever free that result.
        """
        is_lasting = True
        for each in arguments:
            file = each.file if type(each) is Symbol else each
            if type(file) is SourceFile and not file.is_library and self.file(file.path) is not file:
                is_lasting = False
        return is_lasting

    def file(self, path: str) -> SourceFile | None:
        """A file, for its declarations alone."""
        if (entry := self._declared.get(path)) is not None:  # by far the commonest read
            self.memo.tracker.reads.add(entry)
            return self._index.get(path)
        if path.startswith(LIBRARY_ROOT):
            return _library(self.languages, path)
        self.memo.read(_DECLARATIONS, path)
        return self._index.get(path)

    def body(self, path: str) -> SourceFile | None:
        """A file, for all its uses and its positions too."""
        file = self._index.get(path)
        self.memo.read(_BODY, path, path if file is not None and file.facts.syntax_errors else None)
        return file

    def about_uses(
        self, path: str, name: str, function: "Callable[[Graph, SourceFile, str], _Result]"
    ) -> _Result | None:
        """What one function makes of a file's uses of one name. Most edits change few names, and keep the others'."""
        memo = self.memo
        table = memo.results[path]
        if (entry := table.get(name)) is not None:
            memo.tracker.reads.add(entry)
        result: _Result = entry.value if entry else memo.compute(table, name, _about_uses, (self, path, name, function))
        return result

    def line(self, symbol: Symbol, offset: int) -> int:
        """The line of a site in a symbol."""
        self.body(symbol.path)
        return symbol.outline(START_LINE) + offset

    def detail(self, symbol: Symbol) -> Detail:
        self.file(symbol.path)
        return symbol.detail()

    def holding(self, key: str, language: Language | None = None) -> list[str]:
        """The files indexed under a key. Whoever relies on one of them must read it."""
        self.memo.read(_KEY, key)
        paths = self._index.holding(key)
        if language is not None:
            paths = [path for path in paths if (file := self._index.get(path)) and file.language is language]
        return sorted(paths)

    def has_key(self, key: str) -> bool:
        """Unless it is False, follow it with `holding`."""
        self.memo.read(_KEY, key)
        return bool(self._index.holding(key))

    def is_held_by(self, key: str, count: int) -> bool:
        """Whether at least so many files are indexed under a key."""
        self.memo.read(_KEY, key)
        paths = self._index.holding(key)
        return len(paths) >= count and all(map(self.file, nsmallest(count, paths)))

    def paths_below(self, directory: str) -> list[str]:
        self.memo.read(_BELOW, directory)
        start = f"{directory}/" if directory else ""
        return sorted(path for path in self._index.paths() if path.startswith(start))

    def all_paths(self) -> list[str]:
        self.memo.read(_EVERYTHING, "")
        return sorted(self._index.paths())

    def all_keys(self) -> Collection[str]:
        self.memo.read(_EVERYTHING, "")
        return self._index.keys()

    def unparsed_files_read(self) -> set[str]:
        """The files with syntax errors whose uses the running query has read so far."""
        return {path for entry in self.memo.tracker.reads if entry.marks for path in entry.marks}

    # For layouts: the protocol `Files`.

    def exists(self, path: str) -> bool:
        self.memo.read(_EXISTS, path)
        return self.holds(path)

    def is_directory(self, path: str) -> bool:
        self.memo.read(_EXISTS, path)
        return self.holds_below(path)

    def listing(self, directory: str) -> Sequence[str]:
        self.memo.read(_LISTING, directory)
        return sorted(self._index.listing(directory))

    def manifests(self, file_name: str) -> Sequence[str]:
        return self.holding(MANIFEST_KEY + file_name)

    def notes(self, path: str) -> Any:
        file = self.file(path)
        return None if file is None else file.notes

    def declaring(self, name: str, directory: str | None = None) -> Sequence[str]:
        return _declaring(self, name, directory)

    def definitions(self, path: str) -> Sequence[Symbol]:
        file = self.file(path)
        return () if file is None else file.symbols

    def remember(self, function: Callable[[Files, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        result: _Result = _remember(self, function, arguments)
        return result


def footprint_of(inputs: Mapping[str, set[str]]) -> Footprint:
    """`inputs` has every kind."""
    names = [key[1:] for key in inputs[_KEY] if key[0] != MANIFEST_KEY]
    return Footprint(
        paths=inputs[_DECLARATIONS] | inputs[_BODY],
        probed=inputs[_EXISTS],
        listed=inputs[_LISTING],
        walked=inputs[_BELOW],
        names={name if name.isascii() and name.isidentifier() else anchor(name) for name in names},
        manifests={key[1:] for key in inputs[_KEY] if key[0] == MANIFEST_KEY},
        everything=bool(inputs[_EVERYTHING]),
    )


def _about_uses(graph: Graph, path: str, name: str, function: Callable[[Graph, SourceFile, str], Any]) -> Any:
    file = graph.file(path)
    if file is None:
        return None
    if file.facts.syntax_errors:
        graph.body(path)  # for its mark
    return function(graph, file, name)


@cache
def _library(languages: tuple[Language, ...], path: str) -> SourceFile:
    language_name, _, name = path.removeprefix(LIBRARY_ROOT).partition("/")
    [language] = (each for each in languages if each.name == language_name)
    return SourceFile(path, language, language.library(name))


@memoised
def _declaring_by_directory(graph: Graph, name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in graph.holding(DECLARES + name):
        found.setdefault(path.rpartition("/")[0], []).append(path)
    return found


@memoised
def _declaring(graph: Graph, name: str, directory: str | None) -> Sequence[str]:
    if directory is None:
        paths = graph.holding(DECLARES + name)
    else:
        paths = _declaring_by_directory(graph, name).get(directory, [])
    # A file that drops the name no longer holds it in its bytes, so only having been read puts it in scope.
    for path in paths:
        graph.file(path)
    return paths


@memoised
def _remember(graph: Graph, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(graph, *arguments)
