"""The modules that a go.mod requires."""

import re
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.go import manifests, packages
from graphd.languages.go.vocabulary import NAMED
from graphd.languages.paths import beside

_MAJOR_VERSION: Final = re.compile(r"[/.]v\d+$")


def _read(text: str, file_name: str) -> Requirements:
    manifests.read(text, file_name)  # It raises ValueError for a bad one.
    listed, rest = [], []
    for _, (verb, *arguments) in manifests.directives(text):
        if verb in ("require", "replace"):
            listed.append(Requirement(arguments[0], " ".join(arguments[1:]), verb, is_own_copy=True))
        else:
            rest.append([verb, *arguments])
    return Requirements(listed, rest)


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    if not specifier.startswith(NAMED):
        return [tuple(specifier.split("/"))]
    # Only a package's own files say what it is called, so `yaml` is taken for `gopkg.in/yaml.v3` or `x.org/go-yaml`.
    name, paths = specifier.removeprefix(NAMED), packages.notes(files, importer)["imports"]
    exact = [path for path in paths if path.rpartition("/")[2] == name]
    alike = [path for path in paths if name in re.sub(r"[-.]", "", _MAJOR_VERSION.sub("", path).rpartition("/")[2])]
    return [tuple(path.split("/")) for path in exact or alike]


def _written(path: ImportPath) -> str:
    """An import is no use of a name, and one for its side effects is all that a driver gets."""
    return rf'^\s*(?:import\s*\(?\s*)?(?:[\w.]+\s+)?"{re.escape("/".join(path))}(?:/[^"]*)?"\s*(?:$|[/);])'


DEPENDENCIES: Final = Dependencies(
    file_names=(manifests.MODULE,),
    home=beside(manifests.MODULE),
    read=_read,
    import_paths=lambda name: [tuple(name.split("/"))],
    imported=_imported,
    written=_written,
)
