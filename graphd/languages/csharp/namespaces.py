"""Which namespace a definition lies in, and which namespaces a whole project takes in."""

from collections.abc import Sequence
from typing import NamedTuple

from graphd.facts.definitions import LOCAL
from graphd.facts.language import Declared, Files
from graphd.languages.csharp import projects
from graphd.languages.csharp.names import GLOBAL, NAMESPACE


class Notes(NamedTuple):
    namespace: str = ""
    """The file's last."""
    is_a_program: bool = False
    """It has top-level statements."""
    numbers_tests: bool = False
    """It uses NUnit, which puts the arguments of a test or of its class into the test's name."""


def notes(files: Files, path: str) -> Notes:
    return Notes(*(files.notes(path) or ()))


def namespace_of(files: Files, symbol: Declared) -> str:
    while symbol.parent is not None and symbol.parent.parent is not None:
        symbol = symbol.parent
    found = files.remember(_by_definition, symbol.path).get(symbol)
    return notes(files, symbol.path).namespace if found is None else found


def _by_definition(files: Files, path: str) -> dict[Declared, str]:
    found: dict[Declared, str] = {}
    namespace = notes(files, path).namespace
    for symbol in files.definitions(path):
        if symbol.kind == "wildcard" and symbol.name.startswith(NAMESPACE):
            namespace = symbol.name.removeprefix(NAMESPACE)
        if symbol.parent is not None and symbol.parent.parent is None:
            found[symbol] = namespace
    return found


def outwards(namespace: str) -> list[str]:
    """The namespace, and each around it. The last is the global one."""
    parts = namespace.split(".") if namespace else []
    return [".".join(parts[:end]) for end in range(len(parts), -1, -1)]


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace and name else namespace or name


def global_usings(files: Files, path: str) -> Sequence[Declared]:
    """The wildcards and the aliases that hold for every file that is compiled with this one."""
    written = files.remember(_global_usings_by_file)
    return [
        using for other in written if projects.are_compiled_together(files, path, other) for using in written[other]
    ]


def _global_usings_by_file(files: Files) -> dict[str, list[Declared]]:
    return {
        path: [own for own in files.definitions(path) if is_a_global_using(own)]
        for path in files.using(GLOBAL)
        if path.endswith(".cs")
    }


def is_a_global_using(definition: Declared) -> bool:
    return definition.kind in ("wildcard", "alias") and not definition.flags & LOCAL
