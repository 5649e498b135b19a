"""The published files, by path, by directory and by the names in them. It stores no edge between files."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence

from graphd.freshness.paths import directories_above
from graphd.graph.symbols import SourceFile
from graphd.graph.word_index import WordIndex


class Index:
    def __init__(self) -> None:
        self.files: dict[str, SourceFile] = {}
        self._code: set[str] = set()
        """The paths of the sources and the manifests. A layout sees only these."""
        self.get: Callable[[str], SourceFile | None] = self.files.get
        self.words = WordIndex()
        self.repositories: Sequence[str] = ()
        # Most names are in one file, and a bare path saves a list each.
        self._postings: dict[str, str | list[str]] = {}
        self._listings: dict[str, set[str]] = {}
        self._files_below: dict[str, int] = {}
        self._resources: list[str] | None = None
        """The paths of the files that are no code, sorted when they are first needed."""

    @property
    def key_count(self) -> int:
        return len(self._postings)

    def paths(self) -> Collection[str]:
        return self._code

    def keys(self) -> Collection[str]:
        return self._postings.keys()

    def holding(self, key: str) -> Collection[str]:
        paths = self._postings.get(key, ())
        return (paths,) if isinstance(paths, str) else paths

    def listing(self, directory: str) -> Collection[str]:
        return self._listings.get(directory, ())

    def files_below(self, directory: str) -> int:
        return self._files_below.get(directory, 0)

    def resources_below(self, directory: str) -> list[str]:
        if self._resources is None:
            self._resources = sorted(self.files.keys() - self._code)
        paths = self._resources
        # "0" is the character after the slash.
        return paths[bisect_left(paths, f"{directory}/") : bisect_left(paths, f"{directory}0")] if directory else paths

    def put(self, file: SourceFile) -> None:
        if file.path not in self.files and file.is_resource:
            self._resources = None
        if file.path not in self.files and not file.is_resource:
            self._code.add(file.path)
            self._listings.setdefault(file.path.rpartition("/")[0], set()).add(file.path)
            for directory in directories_above(file.path):
                self._files_below[directory] = self._files_below.get(directory, 0) + 1
        self.files[file.path] = file

    def remove(self, path: str) -> None:
        if self.files.pop(path).is_resource:
            self._resources = None
            return
        self._code.remove(path)
        self._listings[path.rpartition("/")[0]].remove(path)
        for directory in directories_above(path):
            self._files_below[directory] -= 1
            if not self._files_below[directory]:
                del self._files_below[directory]
                self._listings.pop(directory, None)

    def post(self, path: str, keys: Iterable[str]) -> None:
        postings = self._postings
        for key in keys:
            paths = postings.get(key)
            if paths is None:
                postings[key] = path
            elif isinstance(paths, str):
                postings[key] = [paths, path]
            else:
                paths.append(path)

    def unpost(self, path: str, keys: Iterable[str]) -> None:
        for key in keys:
            paths = self._postings[key]
            if isinstance(paths, str) or len(paths) == 1:
                del self._postings[key]
            else:
                paths.remove(path)


class LayeredIndex(Index):
    """Some files of its own, over another index."""

    def __init__(self, base: Index) -> None:
        super().__init__()
        self.base = base
        self.repositories = base.repositories
        self.words = WordIndex(base.words)
        own = self.files
        self.get = lambda path: own.get(path) or base.get(path)

    @property
    def key_count(self) -> int:
        return self.base.key_count + super().key_count

    def paths(self) -> Collection[str]:
        return {*self.base.paths(), *self._code}

    def keys(self) -> Collection[str]:
        return {*self.base.keys(), *super().keys()}

    def holding(self, key: str) -> Collection[str]:
        return [*(path for path in self.base.holding(key) if path not in self.files), *super().holding(key)]

    def listing(self, directory: str) -> Collection[str]:
        return {*self.base.listing(directory), *super().listing(directory)}

    def files_below(self, directory: str) -> int:
        return self.base.files_below(directory) + super().files_below(directory)

    def resources_below(self, directory: str) -> list[str]:
        return sorted({*self.base.resources_below(directory), *super().resources_below(directory)})
