"""The languages, one folder each. A new one is registered in LANGUAGES and named nowhere else."""

from functools import cache, lru_cache

from graphd.facts.language import Language
from graphd.languages.c import C
from graphd.languages.csharp import CSHARP
from graphd.languages.go import GO
from graphd.languages.java import JAVA
from graphd.languages.kotlin import KOTLIN
from graphd.languages.php import PHP
from graphd.languages.python import PYTHON
from graphd.languages.reader import AnyReader, Reader, TextReader
from graphd.languages.ruby import RUBY
from graphd.languages.rust import RUST
from graphd.languages.text import is_searched
from graphd.languages.typescript import TYPESCRIPT

__all__ = [
    "LANGUAGES",
    "TEXT",
    "AnyReader",
    "Reader",
    "any_reader_for",
    "any_reader_named",
    "lists_dependencies",
    "reader_for",
]

LANGUAGES: tuple[Language, ...] = (PYTHON, TYPESCRIPT, GO, RUST, JAVA, KOTLIN, C, CSHARP, PHP, RUBY)
TEXT = TextReader()


def any_reader_for(path: str) -> AnyReader | None:
    """None for a file that graphd never holds."""
    return _any_reader_for_file_name(path.rpartition("/")[2])


def lists_dependencies(path: str) -> bool:
    return any(language.dependencies and language.dependencies.home(path) is not None for language in LANGUAGES)


def any_reader_named(name: str) -> AnyReader:
    return TEXT if name == TEXT.name else _reader_named(name)


def reader_for(path: str) -> Reader | None:
    """How to read a source file or a manifest. None for any other file."""
    return _reader_for_file_name(path.rpartition("/")[2])


@lru_cache(maxsize=4096)
def _any_reader_for_file_name(file_name: str) -> AnyReader | None:
    return _reader_for_file_name(file_name) or (TEXT if is_searched(file_name) else None)


@lru_cache(maxsize=4096)
def _reader_for_file_name(file_name: str) -> Reader | None:
    for language in LANGUAGES:
        if (dialect := language.dialect(file_name)) is not None:
            return _reader_named(f"{language.name}:source:{dialect}")
        if (dialect := language.manifest_dialect(file_name)) is not None:
            return _reader_named(f"{language.name}:manifest:{dialect}")
    return None


@cache
def _reader_named(name: str) -> Reader:
    language_name, role, dialect = name.split(":")
    [language] = (language for language in LANGUAGES if language.name == language_name)
    return Reader(name, language, dialect, is_manifest=role == "manifest")
