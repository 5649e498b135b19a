"""The gems that a Gemfile or a gemspec asks for. Both are code, of which the usual lines are read."""

import posixpath
import re
from typing import Final

from graphd.facts.language import PRESENCE, Dependencies
from graphd.facts.requirements import ImportPath, Requirement, Requirements

GEMFILE: Final = "Gemfile"
LOCK_FILE: Final = "Gemfile.lock"

_CONSTANTS: Final = {
    "rspec": "RSpec",
    "bcrypt": "BCrypt",
    "httparty": "HTTParty",
    "graphql": "GraphQL",
    "webmock": "WebMock",
}
_GEM: Final = re.compile(r"""\s*(gem|\w+\.add_\w*dependency)[ (]\s*["']([\w.-]+)["']([^#]*)""")


def manifest_dialect(file_name: str) -> str | None:
    return {GEMFILE: GEMFILE, LOCK_FILE: PRESENCE}.get(file_name)


def notes(text: str, dialect: str) -> list[str]:
    """The names of the gems."""
    return [gem.name for gem in _read(text, dialect).listed]


def _read(text: str, file_name: str) -> Requirements:
    listed, rest = [], []
    for line in text.splitlines():
        if gem := _GEM.match(line):
            listed.append(Requirement(gem[2], " ".join(gem[3].strip(" ,)").split()), gem[1].rpartition(".")[2]))
        elif line.strip()[:1] not in ("", "#"):
            rest.append(line.strip())
    return Requirements(listed, rest)


def _home(path: str) -> str | None:
    return posixpath.dirname(path) if posixpath.basename(path) == GEMFILE or path.endswith(".gemspec") else None


def _import_paths(gem: str) -> list[ImportPath]:
    """The paths that `require` takes, and the constants: Bundler requires an application's gems for it."""
    name = re.sub(r"^(active|action)(?=[a-z])", r"\1_", gem)  # `activerecord` is required as `active_record`
    required = [(name,), tuple(name.split("-")), tuple(re.sub(r"^ruby-|-(?:ruby|rails|rb)$", "", name).split("-"))]
    constants = [
        tuple([_CONSTANTS.get(part) or part.title().replace("_", "") for part in path]) for path in required[1:]
    ]
    return list(dict.fromkeys([*required, *constants, *([(name.upper(),)] if name.isalnum() else [])]))


def _written(path: ImportPath) -> str:
    if not path[0][:1].isupper():
        return "(?!)"
    return rf"^(?!\s*#).*?(?<![\w\"'/])(?<!\w::){'(?:::)?'.join(map(re.escape, path))}\b"


DEPENDENCIES: Final = Dependencies(
    file_names=(GEMFILE,),
    home=_home,
    read=_read,
    import_paths=_import_paths,
    imported=lambda files, importer, specifier: [tuple(specifier.split("/"))],
    written=_written,
)
