"""The NuGet packages that a project asks for."""

import posixpath
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.csharp import namespaces, projects
from graphd.languages.csharp.names import NAMESPACE

_SHARED: Final = (projects.VERSIONS, *projects.SHARED)
_ITEMS: Final = ("PackageReference", "PackageVersion", "GlobalPackageReference")
_NAMESPACES: Final = {
    "xunit": "Xunit",
    "nunit": "NUnit",
    "mstest": "Microsoft.VisualStudio.TestTools",
    "awssdk": "Amazon",
    "swashbuckle": "Microsoft.OpenApi Swashbuckle",
}
"""For the well-known packages whose namespaces are named otherwise, by the first part of their names."""
_PLATFORMS: Final = ("Microsoft", "System", "Azure", "Google")


def _home(path: str) -> str | None:
    return posixpath.dirname(path) if path.endswith(projects.SUFFIX) or posixpath.basename(path) in _SHARED else None


def _read(text: str, file_name: str) -> Requirements:
    root = projects.parse(text)
    listed: list[Requirement] = []
    explained: set[object] = set()
    for item in (item for tag in _ITEMS for item in root.iterfind(f".//{{*}}{tag}")):
        if name := item.get("Include") or item.get("Update"):
            wanted = [value for value in item.attrib.values() if value != name] + "".join(item.itertext()).split()
            listed.append(Requirement(name, " ".join(wanted), item.tag.rpartition("}")[2]))
            explained.update(item.iter())
    rest = [(one.tag, one.attrib, (one.text or "").strip()) for one in root.iter() if one not in explained]
    return Requirements(listed, rest)


def _import_paths(name: str) -> list[ImportPath]:
    """A package that adds to another, as `Serilog.Sinks.File` does, is mostly used through that one's namespace."""
    parts = tuple(name.split("."))
    if known := _NAMESPACES.get(parts[0].lower()):
        return [tuple(namespace.split(".")) for namespace in known.split()]
    if parts[0] not in _PLATFORMS:
        return [parts[:1]]
    return [parts[: 3 if parts[1:2] in (("Extensions",), ("AspNetCore",)) else 2]]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    """A file's own namespace stands for all that its project takes in."""
    taken_in = [specifier]
    if specifier.startswith(NAMESPACE):
        taken_in = [using.name for using in namespaces.global_usings(files, importer) if using.kind == "wildcard"]
        taken_in += [name for project in projects.around(files, importer) for name in project.usings]
    return [tuple(name.split(".")) for name in taken_in]


def _given_to(files: Files, module: ImportPath) -> list[str]:
    sources = (path for path in files.paths_below("") if path.endswith(".cs"))
    return [path for path in sources if any(own[: len(module)] == module for own in _imported(files, path, NAMESPACE))]


DEPENDENCIES: Final = Dependencies(
    file_names=_SHARED,
    home=_home,
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    normalised=str.lower,
    imports_bring_methods=True,
    given_to=_given_to,
)
