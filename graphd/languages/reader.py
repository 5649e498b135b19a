"""From a file's bytes to its facts."""

import codecs
import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from graphd.facts.heads import marks_of
from graphd.facts.language import PRESENCE, Language
from graphd.facts.packed import Declarations, PackedFacts, pack
from graphd.facts.resources import PLAIN
from graphd.facts.words import ANY_WORD, MAX_WORDS, searchable_words
from graphd.freshness.scope import as_mention
from graphd.languages import text
from graphd.languages.wiring.recognisers import implied_by, recognisers_for

_HERE = Path(__file__).parent
_RECORDING = "graphd.languages.wiring.recording"
"""It loads the parser, which the daemon does without."""
_IMPORTED_AS = {"pyyaml": "yaml"}


class AnyReader(ABC):
    name: str

    def size_limit(self, of_sources: int) -> int:
        """The most bytes that it parses, given the most that a source file may have."""
        return of_sources

    @property
    @abstractmethod
    def version(self) -> str:
        """Changes whenever the same bytes could give other facts."""

    @property
    def takes_any_size(self) -> bool:
        """It parses nothing, so `max_file_bytes` does not apply."""
        return True

    @abstractmethod
    def extract(self, data: bytes) -> PackedFacts: ...

    def names(self, data: bytes) -> frozenset[str]:
        """Every name that these bytes could be indexed under."""
        return self.names_in(self.as_utf8(data), len(data), is_whole=True)

    def names_in(self, piece: bytes, size: int, is_whole: bool = False) -> frozenset[str]:
        """Those for which a piece of a file's UTF-8 accounts. `size` is the whole file's."""
        words = searchable_words(piece)
        if size > MAX_WORDS or piece == text.TOO_LARGE:  # it may have too many words for them to be kept
            words |= {ANY_WORD}
        return frozenset(map(as_mention, words))

    def as_saved(self, text: str) -> bytes:
        """The bytes that an editor would write for this text. Bytes that it could not decode stay as they were."""
        data = text.encode(errors="surrogateescape")
        if (encoding := self._encoding(data)).startswith("utf-8"):
            return data
        try:
            return text.encode(encoding, "surrogateescape")
        except UnicodeError:  # it cannot be saved like this, but the rest of the text still counts
            return text.encode(encoding, "replace")

    def as_utf8(self, data: bytes) -> bytes:
        encoding = self._encoding(data)
        return data if encoding.startswith("utf-8") else data.decode(encoding, "replace").encode(errors="replace")

    def _source(self, data: bytes) -> bytes:
        return _with_line_feeds(self.as_utf8(data).removeprefix(codecs.BOM_UTF8))

    def _encoding(self, data: bytes) -> str:
        return text.encoding_of(data)


class TextReader(AnyReader):
    """For a file that no language reads."""

    name = "text"

    @cached_property
    def version(self) -> str:
        return f"{self.name}:{_fingerprint(shaping_files(None), ())}"

    def extract(self, data: bytes) -> PackedFacts:
        source = self._source(data)
        facts = text.text_facts(source)
        if facts.text and (recognisers := recognisers_for(PLAIN.family, self.as_utf8(data))):
            facts = import_module(_RECORDING).wired_page(facts, source, recognisers)
        return facts

    def names_in(self, piece: bytes, size: int, is_whole: bool = False) -> frozenset[str]:
        implied = implied_by(recognisers_for(PLAIN.family, piece, is_whole))
        return super().names_in(piece, size).union(map(as_mention, implied))

    def as_utf8(self, data: bytes) -> bytes:
        return b"" if text.is_binary(data) else super().as_utf8(data)


@dataclass(frozen=True)
class Reader(AnyReader):
    """For a language's source files, or its manifests."""

    name: str
    language: Language
    dialect: str
    is_manifest: bool

    @cached_property
    def version(self) -> str:
        return f"{self.name}:{_fingerprint_of(self.language, self.is_manifest)}"

    @property
    def takes_any_size(self) -> bool:
        return self.dialect == PRESENCE

    def as_utf8(self, data: bytes) -> bytes:
        return b"" if self.dialect == PRESENCE else super().as_utf8(data)

    def extract(self, data: bytes) -> PackedFacts:
        source, manifests = self._source(data), self.language.manifests
        if manifests is None or not self.is_manifest:
            return self._extract_source(source, data)
        try:
            notes = manifests.read(source.decode(errors="replace"), self.dialect)
            return replace(text.text_facts(source), declarations=pack(Declarations(notes)))
        except (ValueError, OverflowError, RecursionError) as error:
            return replace(text.text_facts(source), declarations=b"", problem=str(error) or type(error).__name__)

    def size_limit(self, of_sources: int) -> int:
        container = self.language.syntax.containers.get(self.dialect)
        return of_sources * (container.bulk if container else 1)

    def _extract_source(self, source: bytes, data: bytes) -> PackedFacts:
        extract, family = partial(self.language.extract, source, self.dialect), self.language.family
        # They are chosen by the very bytes that `names` sees, so that a query waits for every file that they may read.
        if not (recognisers := recognisers_for(family, self.as_utf8(data))):
            return extract()
        facts: PackedFacts = import_module(_RECORDING).wired_source(extract, self.language.package, recognisers)
        return facts

    def names_in(self, piece: bytes, size: int, is_whole: bool = False) -> frozenset[str]:
        if self.is_manifest:
            return super().names_in(piece, size) if piece else frozenset()
        implied = implied_by(recognisers_for(self.language.family, piece, is_whole))
        marks = () if is_whole else marks_of(piece)  # it may start between a keyword and the name that it declares
        piece = _with_line_feeds(piece)
        names = searchable_words(self.language.syntax.without_comments(piece) if is_whole else piece)
        if container := self.language.syntax.containers.get(self.dialect):
            names = names.union(container.disguised_names(piece))
            piece = " ".join(names).encode(errors="replace")
        return names.union(self.language.implied_names(piece), implied, marks)

    def _encoding(self, data: bytes) -> str:
        marked = super()._encoding(data)
        return marked if self.is_manifest or marked != "utf-8" else self.language.syntax.encoding(data)


def _with_line_feeds(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def shaping_files(language: Language | None) -> list[str]:
    """The source files that a language's facts can depend on: its own folder's, and all that languages share."""
    shared = (_HERE.parent / "facts", _HERE.parent / "frameworks", _HERE / "wiring")
    own = () if language is None else (_HERE / "kit", *(one.folder for one in (language, *language.builds_on)))
    trees = (*shared, *own)
    return [*_sources_in(_HERE), *(path for tree in trees for path in _sources_below(tree))]


@cache
def _sources_below(tree: Path) -> list[str]:
    return sorted(path for folder, _, _ in os.walk(tree) for path in _sources_in(folder))


def _sources_in(folder: Path | str) -> list[str]:
    return [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith(".py")]


@cache
def _digest_of(file: str, changed_at: int) -> bytes:
    """Most files shape every language, and are read again only after an upgrade."""
    with open(file, "rb", buffering=0) as source:
        return hashlib.sha1(source.readall(), usedforsecurity=False).digest()


@cache
def _installed_in(folder: Path) -> list[str]:
    return [path.name.lower() for path in folder.glob("*-info")]


@cache
def _fingerprint_of(language: Language, is_manifest: bool) -> str:
    if is_manifest and language.manifests is not None:
        return _fingerprint(shaping_files(language), language.manifests.libraries)
    return _fingerprint(shaping_files(language), ("tree-sitter", *language.syntax.grammars))


def _fingerprint(files: Iterable[str], distributions: Iterable[str]) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for path in files:
        digest.update(_digest_of(path, os.stat(path).st_ctime_ns))
    for distribution in distributions:
        digest.update(_installed_version(distribution.replace("-", "_")).encode())
    return digest.hexdigest()[:16]


def _installed_version(package: str) -> str:
    # The folder's name holds the version. importlib.metadata would add 40 ms to every start.
    spec = find_spec(_IMPORTED_AS.get(package, package))
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed; reinstall graphd")
    records = _installed_in(Path(spec.origin).parents[1])
    return " ".join(sorted(name for name in records if name.startswith(f"{package}-")))
