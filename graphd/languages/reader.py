"""From a file's bytes to its facts."""

import codecs
import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from graphd.facts.language import Language
from graphd.facts.names import words
from graphd.facts.packed import Declarations, PackedFacts, pack

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Reader:
    name: str
    language: Language
    dialect: str
    is_manifest: bool

    @cached_property
    def version(self) -> str:
        """Changes whenever the same bytes could give other facts."""
        return f"{self.name}:{_fingerprint(self.language)}"

    def extract(self, data: bytes) -> PackedFacts:
        source = self._as_utf8(data).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        manifests = self.language.manifests
        if manifests is None or not self.is_manifest:
            return self.language.extract(source, self.dialect)
        try:
            notes = manifests.read(source.decode(errors="replace"), self.dialect)
            return PackedFacts(declarations=pack(Declarations(notes)))
        except (ValueError, OverflowError, RecursionError) as error:
            return PackedFacts(problem=str(error) or type(error).__name__)

    def names(self, data: bytes) -> frozenset[str]:
        """Every name that these bytes could be indexed under."""
        if self.is_manifest:
            return frozenset()
        source = self._as_utf8(data)
        return words(source).union(self.language.syntax.implied_names(source))

    def as_saved(self, text: str) -> bytes:
        """The bytes that an editor would write for this text. Bytes that it could not decode stay as they were."""
        data = text.encode(errors="surrogateescape")
        if (encoding := self._encoding(data)) is None:
            return data
        try:
            return text.encode(encoding, "surrogateescape")
        except UnicodeError:  # it cannot be saved like this, but the rest of the text still counts
            return text.encode(encoding, "replace")

    def _as_utf8(self, data: bytes) -> bytes:
        encoding = self._encoding(data)
        return data if encoding is None else data.decode(encoding, "replace").encode(errors="replace")

    def _encoding(self, data: bytes) -> str | None:
        """None for UTF-8."""
        encoding = "utf-8" if self.is_manifest else self.language.syntax.encoding(data)
        return None if encoding.startswith("utf-8") else encoding


def shaping_files(language: Language) -> list[Path]:
    """The source files that a language's facts can depend on: its own folder's, and all that languages share."""
    trees = (_HERE.parent / "facts", _HERE / "kit", language.folder)
    return sorted({*_HERE.glob("*.py"), *(path for tree in trees for path in tree.rglob("*.py"))})


@cache
def _fingerprint(language: Language) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for path in shaping_files(language):
        digest.update(path.read_bytes())
    for distribution in ("tree-sitter", *language.syntax.grammars):
        digest.update(_installed_version(distribution.replace("-", "_")).encode())
    return digest.hexdigest()[:16]


def _installed_version(package: str) -> str:
    # The folder's name holds the version. importlib.metadata would add 40 ms to every start.
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed; reinstall graphd")
    return " ".join(sorted(path.name for path in Path(spec.origin).parents[1].glob(f"{package}-*-info")))
