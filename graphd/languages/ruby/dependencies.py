"""The gems that a Gemfile or a gemspec asks for. Both are code, of which the usual lines are read."""

import posixpath
import re
from typing import Final

from graphd.facts.language import PRESENCE, Dependencies
from graphd.facts.requirements import ImportPath, Requirement, Requirements

GEMFILE: Final = "Gemfile"
LOCK_FILE: Final = "Gemfile.lock"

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


def _plain(name: str) -> str:
    """`activerecord` is required as `active_record`."""
    return name.replace("_", "").lower()


def _import_paths(gem: str) -> list[ImportPath]:
    name = _plain(gem)
    bare = re.sub(r"^ruby-|-(?:ruby|rails|rb)$", "", name)
    return list(dict.fromkeys([(name,), tuple(name.split("-")), tuple(bare.split("-"))]))


def _written(path: ImportPath) -> str:
    """Bundler requires an application's gems, so its code only names their constants."""
    constant = "(?:::)?".join(map(re.escape, path)).replace(r"\-", "")
    return rf"^[^#\n]*?(?<![\w\"'/])(?=[A-Z])(?i:{constant})\b"


DEPENDENCIES: Final = Dependencies(
    file_names=(GEMFILE,),
    home=_home,
    read=_read,
    import_paths=_import_paths,
    imported=lambda files, importer, specifier: [tuple(_plain(specifier).split("/"))],
    written=_written,
)
