"""The aliases that a tool's settings give, each turned into patterns like those of tsconfig's `paths`."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Any, Final, Literal, NamedTuple

from graphd.languages.typescript.conventions import HERE, HOLE, PACKAGE_ROOT

_REGEX_PIECE: Final = re.compile(
    r"(?P<any>\(\.[*+]\??\)|\.[*+])|\((?P<uncaptured>\?:)?(?P<choice>(?:[\w@~#|/-]|\\\W)+)\)"
    r"|\\(?P<escaped>\W)|(?P<plain>[\w@~#:/.-])|(?P<other>.)",
    re.DOTALL,
)
_GROUP_REFERENCE: Final = re.compile(r"[$\\](\d)")
_FOR_FILES: Final = re.compile(r"\\\.[\w()|?:]+\)?\$?$|^\^?\(?\\\.")
"""A regular expression for an extension or a relative path, as is used to stub out styles and images."""
_MAX_CHOICES: Final = 64


class Alias(NamedTuple):
    pattern: str
    """It has at most one star."""
    targets: list[str]
    """Paths or packages, to be tried in order. With none, they could not be read."""


UNREAD: Final = Alias("*", [])
"""Stands for aliases whose very names could not be read."""


class Regex(NamedTuple):
    source: str


def of_bundler(setting: object) -> Iterator[Alias]:
    """`alias`, as Vite, Rollup, webpack and Babel's module-resolver have it."""
    if isinstance(setting, list):
        for entry in setting:
            if isinstance(entry, dict) and (entry.keys() >= {"find", "replacement"}):
                yield from _of_name(entry["find"], entry["replacement"])
            elif isinstance(entry, dict) and entry.keys() >= {"name", "alias"}:
                yield from _of_name(entry["name"], entry["alias"])
            else:
                yield from of_bundler(entry)
    elif isinstance(setting, dict):
        for name, target in setting.items():
            yield from _of_name(name, target)
    else:
        yield UNREAD


def _of_name(name: object, target: object) -> Iterator[Alias]:
    if target is False:  # webpack's way to leave a module out
        return
    targets = _targets(target)
    if isinstance(name, Regex):
        yield from _of_regex(name.source, targets, replaces="match")
    elif not isinstance(name, str) or not name or HOLE in name:
        yield UNREAD
    elif name.startswith("^") or (name.endswith("$") and "(" in name):
        yield from _of_regex(name, targets, replaces="whole")
    elif "*" in name or (name.endswith("$") and name != "$"):
        yield Alias(name.removesuffix("$"), targets)
    else:
        yield Alias(name.rstrip("/"), targets)
        yield Alias(f"{name.rstrip('/')}/*", [f"{folder.rstrip('/')}/*" for folder in targets])


def of_jest(mapper: object, root: object) -> Iterator[Alias]:
    """`moduleNameMapper`, and the `rootDir` beside it."""
    if not isinstance(mapper, dict):
        yield UNREAD
        return
    for regex, target in mapper.items():
        targets = [_below_jests_root(path, root) for path in _targets(target)]
        yield from (UNREAD,) if HOLE in regex else _of_regex(regex, _targets(targets), replaces="whole")


def _below_jests_root(path: str, root: object) -> str:
    folder = root if isinstance(root, str) else "."
    return path.replace("<rootDir>", folder if folder.startswith((HERE, PACKAGE_ROOT)) else f"{HERE}/{folder}")


def _of_regex(source: str, targets: list[str], replaces: Literal["whole", "match"]) -> Iterator[Alias]:
    """No expression is ever run. One that is more than text, choices and one `.*` counts as unread."""
    if _FOR_FILES.search(source):
        return
    pieces: list[list[str]] = []
    groups: list[int] = []
    for piece in _REGEX_PIECE.finditer(source.removeprefix("^").removesuffix("$")):
        if piece["other"]:
            yield UNREAD
            return
        if piece[0].startswith("(") and not piece["uncaptured"]:
            groups.append(len(pieces))
        text = "*" if piece["any"] else piece["choice"] or piece["escaped"] or piece["plain"]
        pieces.append(text.replace("\\", "").split("|"))
    if pieces.count(["*"]) > 1 or math.prod(map(len, pieces)) > _MAX_CHOICES:
        yield UNREAD
        return
    is_a_prefix = not source.endswith("$") and ["*"] not in pieces
    for chosen in itertools.product(*pieces):
        captured = {str(number): chosen[position] for number, position in enumerate(groups, 1)}
        filled = [_with_groups(target, captured) for target in targets]
        if is_a_prefix and replaces == "match":
            yield Alias("".join(chosen) + "*", [f"{target}*" for target in filled])
        else:
            yield Alias("".join(chosen) + "*" * is_a_prefix, filled)


def _with_groups(target: str, captured: dict[str, str]) -> str:
    return _GROUP_REFERENCE.sub(lambda reference: captured.get(reference[1], ""), target)


def _targets(setting: object) -> list[str]:
    listed = setting if isinstance(setting, list) else [setting]
    return [target for target in listed if isinstance(target, str) and HOLE not in target]


def roots_in(setting: object, jests_root: object = None) -> list[str]:
    """Folders in which a bare specifier is looked up as a path."""
    return [_below_jests_root(root, jests_root) for root in _targets(setting) if "node_modules" not in root]


def of_import_map(mapping: object) -> list[Alias]:
    """The longest key comes first, as it is the one that applies."""
    aliases = []
    for name, target in mapping.items() if isinstance(mapping, dict) else ():
        if isinstance(target, str):
            place = f"{HERE}/{target}" if target.startswith(("./", "../")) else target
            aliases.append(Alias(f"{name}*", [f"{place}*"]) if name.endswith("/") else Alias(name, [place]))
            if target.startswith(("jsr:", "npm:")) and not name.endswith("/"):
                aliases.append(Alias(f"{name}/*", [f"{place}/*"]))
    return sorted(aliases, key=lambda alias: (-len(alias.pattern.rstrip("*")), alias.pattern))


def of_json(document: object) -> dict[str, Any]:
    """The notes for Jest's or Babel's settings, where they are written as JSON."""
    aliases: list[Alias] = []
    roots: list[str] = []
    waiting = [document]
    for value in waiting:
        if isinstance(value, dict):
            if "moduleNameMapper" in value:
                aliases += of_jest(value["moduleNameMapper"], value.get("rootDir"))
            roots += roots_in(value.get("modulePaths"), value.get("rootDir"))
            waiting += value.values()
        elif isinstance(value, list):
            if len(value) > 1 and str(value[0]).endswith("module-resolver") and isinstance(value[1], dict):
                aliases += of_bundler(value[1].get("alias", {}))
                roots += roots_in(value[1].get("root"))
            waiting += value
    return as_notes(aliases, roots)


def as_notes(aliases: list[Alias], roots: list[str]) -> dict[str, Any]:
    return {"aliases": aliases, "roots": roots} if aliases or roots else {}
