"""The graph as the daemon holds it: files are published into it, and what rested on their old facts is dropped."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Final
from weakref import WeakSet

from graphd.facts.keys import FILE_NAME, USES, names_in, split_keys
from graphd.facts.language import Language
from graphd.facts.packed import PackedFacts, stored_part
from graphd.freshness.paths import directories_above
from graphd.freshness.scope import Footprint, Lag
from graphd.graph.graph import Graph
from graphd.graph.index import Index, LayeredIndex
from graphd.graph.inputs import (
    BELOW,
    BODY,
    DECLARATIONS,
    EVERYTHING,
    EXISTS,
    KEY,
    LISTING,
    LOCAL_KEY,
    REPOSITORIES,
    RESOURCES,
    SPELLED,
    TEXT,
    WORD,
    local_key,
)
from graphd.graph.limits import MAX_MEMO_ENTRIES, MEMO_ENTRIES_PER_KEY, MIN_MEMO_ENTRIES
from graphd.graph.memo import Entry, Memo, Tracker, is_under
from graphd.graph.symbols import SourceFile

_SHORT_SEARCH: Final = 1000


class LiveGraph(Graph):
    """What it adds to `Graph` is not recorded, so queries are never handed this type."""

    def __init__(self, languages: Sequence[Language], base: "LiveGraph | None" = None) -> None:
        index = Index() if base is None else LayeredIndex(base._index)
        super().__init__(languages, index, Memo(Tracker() if base is None else base.memo.tracker))
        self._overlays: WeakSet[LiveGraph] = WeakSet()
        self._manifest_problems: dict[str, str] = {}
        """For every manifest, why it could not be read, or nothing."""

    # Changing it.

    def publish(self, path: str, facts: PackedFacts | None) -> None:
        """Replace one file's facts. With None the file goes or, in an overlay, is its base's again."""
        index = self._index
        self._publish_words(path, facts)
        seen, own = index.get(path), index.files.get(path)  # these differ where an overlay shows its base's file
        if facts == (own and own._facts):
            return
        old_facts, old_keys = None if seen is None else seen._facts, _keys_of(seen)
        if facts is None:
            index.remove(path)
            self._manifest_problems.pop(path, None)
        elif own is not None and _declare_the_same(own._facts, facts):
            own._facts = facts
        else:
            index.put(self._source_file(path, facts))
        now = index.get(path)
        if facts is not None and now is not None and now.is_manifest:
            self._manifest_problems[path] = facts.problem
        keys = _keys_of(now)
        if own is None:
            index.post(path, keys)
        else:
            old, new = set(old_keys), set(() if facts is None else keys)
            index.unpost(path, old - new)
            index.post(path, new - old)
        if self.memo.size or self._overlays:
            changed = self._changed_inputs(path, seen, now)
            changed[KEY] = set(old_keys).symmetric_difference(keys) if old_keys else keys
            names = _names_used_otherwise(old_facts, now._facts) if now is seen and now and old_facts else None
            self._invalidate(changed, path, names)
        if own is not None and own is not now:
            own.release()

    def set_repositories(self, directories: Sequence[str]) -> None:
        if list(directories) != list(self._index.repositories):
            self._index.repositories = directories
            self.memo.invalidate(REPOSITORIES, [""])
            for overlay in self._overlays:
                overlay.set_repositories(directories)

    def _publish_words(self, path: str, facts: PackedFacts | None) -> None:
        words = self._index.words
        was = words.get(path)
        words.put(path, facts)
        if (self.memo.size or self._overlays) and (now := words.get(path)) != was:
            self._invalidate_words(path, now)

    def _invalidate_words(self, path: str, facts: PackedFacts | None) -> None:
        self.memo.invalidate(TEXT, [path])
        if facts is not None and self.memo.inputs[WORD]:
            self.memo.invalidate(WORD, facts.words.all())
        for overlay in self._overlays or ():
            overlay._invalidate_words(path, facts)

    def overlay(self) -> "LiveGraph":
        """A graph that follows this one, with files of its own on top."""
        overlay = LiveGraph(self.languages, self)
        self._overlays.add(overlay)
        return overlay

    def temporary_overlay(self, files: Mapping[str, PackedFacts]) -> Graph:
        overlay = self.overlay()
        self.memo.tracker.at_end.append(overlay.close)
        for path, facts in files.items():
            self.checkpoint()
            overlay.publish(path, facts)
        return overlay

    def tidy(self) -> None:
        """Keep memory level. Call it outside any query."""
        self.memo.tidy(min(MIN_MEMO_ENTRIES + MEMO_ENTRIES_PER_KEY * self._index.key_count, MAX_MEMO_ENTRIES))

    def close(self) -> None:
        """Free it now, and not when the garbage collector next runs."""
        self.memo.clear()
        for file in self._index.files.values():
            file.release()

    def _changed_inputs(self, path: str, was: SourceFile | None, now: SourceFile | None) -> dict[str, Collection[str]]:
        changed: dict[str, Collection[str]] = {BODY: [path]}
        if now is not was:
            changed[DECLARATIONS] = [path]
        if not self.is_read_by_a_language(path):
            if now is None or was is None:
                changed[RESOURCES] = list(directories_above(path))
            return changed
        changed[EVERYTHING] = [""]
        if now is None or was is None:
            above, left_below = list(directories_above(path)), 0 if now is None else 1
            emptied_or_filled = takewhile(lambda directory: self._index.files_below(directory) == left_below, above)
            changed |= {EXISTS: [path, *emptied_or_filled], LISTING: above[:1], BELOW: above}
        return changed

    def _invalidate(self, changed: Mapping[str, Collection[str]], path: str, names: Collection[str] | None) -> None:
        """`names` are those of the file's uses that have changed. With None, all may have."""
        for kind, texts in changed.items():
            self.memo.invalidate(kind, texts)
        directory = path.rpartition("/")[0]
        self.memo.invalidate(LOCAL_KEY, (local_key(directory, key) for key in changed[KEY]))
        if EVERYTHING in changed and (sought := self.memo.inputs[SPELLED]):
            self.memo.invalidate(SPELLED, self._spelled_in(path, sought))
        if uses := self.memo.results.get(path):
            self.memo.kill([entry for entry in uses.values() if names is None or self._is_outdated(entry, path, names)])
        if not uses:
            self.memo.results.pop(path, None)
        for overlay in self._overlays or ():
            overlay._invalidate(changed, path, names)

    def _is_outdated(self, entry: Entry, path: str, names: Collection[str]) -> bool:
        """For a result about a file's uses of one name, or an `aspect` of it."""
        if isinstance(entry.key, str):
            return entry.key in names
        return (file := self._index.get(path)) is None or entry.key(file._facts) != entry.value

    # For the daemon's own book-keeping.

    def holds(self, path: str) -> bool:
        return (file := self._index.get(path)) is not None and not file.is_resource

    def holds_below(self, directory: str) -> bool:
        return self._index.files_below(directory) > 0

    @property
    def file_count(self) -> int:
        return len(self._index.paths()) - len(self._manifest_problems)

    def problems(self) -> list[tuple[str, str]]:
        return sorted((path, problem) for path, problem in self._manifest_problems.items() if problem)

    def lags(self, files: Iterable[tuple[str, Collection[str] | None, bool]]) -> list[Lag]:
        """Describe lagging files, each given as its path, the names in it and whether it is on disk."""
        texts, lagging = [], []
        for path, names, on_disk in files:
            if self.is_read_by_a_language(path):
                lagging.append((path, names, on_disk, self.holds(path)))
            else:
                texts.append(Lag(path, names, False, is_text=True))
        deleted = (path for path, _, on_disk, held in lagging if held and not on_disk)
        deleted_below = Counter(directory for path in deleted for directory in directories_above(path))
        known: dict[str, tuple[str, ...]] = {}

        def has_only_deleted_files(directory: str) -> bool:
            return self._index.files_below(directory) == deleted_below[directory]

        def may_come_or_go(path: str) -> tuple[str, ...]:
            """The directories above the path that have no file but those being deleted."""
            if (parent := path.rpartition("/")[0]) not in known:
                known[parent] = tuple(filter(has_only_deleted_files, directories_above(path)))
            return known[parent]

        return texts + [
            Lag(path, names, False) if on_disk == held else Lag(path, names, True, may_come_or_go(path))
            for path, names, on_disk, held in lagging
        ]

    def plain_footprint(self, reads: set[Entry], paths: Collection[str]) -> Footprint | None:
        """The part of a footprint that puts all these files in scope, if a short search shows that they were read."""
        if not all(is_under(self._declared.get(path), reads, _SHORT_SEARCH) for path in paths):
            return None
        return Footprint(paths=set(paths), everything=is_under(self.memo.inputs[EVERYTHING].get(""), reads))


def _keys_of(file: SourceFile | None) -> list[str]:
    return [] if file is None else [FILE_NAME + file.path.rpartition("/")[2], *split_keys(file._facts.keys)]


def _declare_the_same(before: PackedFacts, after: PackedFacts) -> bool:
    return before.declarations == after.declarations and before.details == after.details


def _names_used_otherwise(before: PackedFacts, after: PackedFacts) -> set[str] | None:
    """The names whose uses differ between two versions of a file. None if only one parses, which touches them all."""
    if before.syntax_errors != after.syntax_errors:
        return None
    return {name for name, _ in _stored_uses(before) ^ _stored_uses(after)}


def _stored_uses(facts: PackedFacts) -> set[tuple[str, bytes]]:
    names = names_in(USES, split_keys(facts.keys))
    return {(name, stored_part(facts.uses, position)) for position, name in enumerate(names)}
