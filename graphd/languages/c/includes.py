"""Which file an `#include` leads to."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Final

from graphd.facts.language import External, Files, Module
from graphd.facts.names import words
from graphd.languages.c import manifests
from graphd.languages.c.vocabulary import Notes
from graphd.languages.paths import joined, upwards

_SYSTEM_HEADERS: Final = words(
    b"assert complex ctype dirent dlfcn endian errno fcntl features float getopt glob inttypes io limits link locale "
    b"malloc math memory netdb poll process pthread regex sched search semaphore setjmp signal stdarg stdatomic "
    b"stdbool stddef stdint stdio stdlib string strings syslog termios threads time unistd wchar windows"
)
_PROJECT_DIRECTORY: Final = re.compile(r"^\$\{\w*SOURCE_DIR\}/?")


def notes(files: Files, path: str) -> Notes | None:
    found: Notes | None = files.notes(path)
    return found


def module(files: Files, importer: str, specifier: str) -> Module | External:
    found = files.remember(included, importer, specifier)
    return Module(found[0]) if found else External(specifier[1:])


def alternatives(files: Files, importer: str, specifier: str) -> Sequence[Module]:
    return [Module(path) for path in files.remember(included, importer, specifier)[1:]]


def included(files: Files, importer: str, specifier: str) -> tuple[str, ...]:
    """Several, if nothing says which of them the build takes."""
    is_quoted, written = specifier[0] == '"', posixpath.normpath(specifier[1:])
    beside = joined(posixpath.dirname(importer), written)
    if is_quoted and beside != importer and files.exists(beside):
        return (beside,)
    ending = "/" + written.replace("../", "")
    named = [path for path in files.manifests(posixpath.basename(written)) if path != importer and files.exists(path)]
    candidates = [path for path in named if f"/{path}".endswith(ending)]
    is_the_systems = not is_quoted and (written.removesuffix(".h") in _SYSTEM_HEADERS or written.startswith("sys/"))
    if len(candidates) > 1 or (candidates and is_the_systems):
        for directories in (_from_the_database, _from_cmake):
            searched = (joined(directory, written) for directory in directories(files, importer))
            if found := next((path for path in searched if path in candidates), None):
                return (found,)
    if is_the_systems or not candidates:
        return ()
    # The likeliest include directories are those that hold the importer, and an `include` beside one of them.
    nearness = {path: _nearness(f"/{path}".removesuffix(ending)[1:], importer) for path in candidates}
    return tuple([path for path in candidates if nearness[path] == max(nearness.values())])


def _nearness(directory: str, importer: str) -> tuple[int, bool]:
    shared = posixpath.commonpath([directory, importer])
    return len(shared), directory.removeprefix(shared).strip("/") in ("", "include", "inc", "src")


def _from_the_database(files: Files, importer: str) -> Sequence[str]:
    """A header has no entry, and is taken to be compiled with any file's directories."""
    searches = files.remember(_searches)
    return searches.get(importer, searches.get("", ()))


def _searches(files: Files) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in files.manifests(manifests.DATABASE):
        database: manifests.Database | None = files.notes(path)
        if database is None or (root := next(_roots(files, database), None)) is None:
            continue
        searches = [
            [f"{directory}/".removeprefix(root) for directory in search if f"{directory}/".startswith(root)]
            for search in database["searches"]
        ]
        found.update({file.removeprefix(root): searches[position] for file, position in database["files"].items()})
        found[""] = list(dict.fromkeys(directory for search in searches for directory in search))
    return found


def _roots(files: Files, database: manifests.Database) -> Iterator[str]:
    """Where the root was when the database was written: what stands ahead of a file's path in the repository."""
    for file in database["files"]:
        starts = (position + 1 for position, character in enumerate(file) if character == "/")
        yield from (file[:start] for start in (0, *starts) if file[start] != "/" and files.exists(file[start:]))


def _from_cmake(files: Files, importer: str) -> Iterator[str]:
    homes = [above for above in upwards(posixpath.dirname(importer)) if files.exists(joined(above, manifests.CMAKE))]
    for home in homes:
        lists: manifests.Lists | None = files.notes(joined(home, manifests.CMAKE))
        for directory in lists["include_directories"] if lists else ():
            yield joined(homes[-1] if directory.startswith("$") else home, _PROJECT_DIRECTORY.sub("", directory))
