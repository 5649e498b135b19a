"""go.mod and go.work."""

import re
from collections.abc import Iterator
from typing import Final, TypedDict

MODULE: Final = "go.mod"
WORKSPACE: Final = "go.work"

_TOKEN: Final = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()"`])+|["`]')
_UNPUBLISHED: Final = re.compile(r"v\d+\.0\.0-00010101000000-0+|v0\.0\.0")
"""Versions that stand for a module which only a replacement or a workspace supplies."""
_MERGE_CONFLICT: Final = ("<<<<<<<", "=======", ">>>>>>>")


class Manifest(TypedDict):
    module: str
    requires: list[str]
    replaces: dict[str, str]
    """Module paths that are replaced by a directory."""
    uses: list[str]


def read(text: str, file_name: str) -> Manifest:
    manifest = Manifest(module="", requires=[], replaces={}, uses=[])
    for line, (verb, *arguments) in directives(text):
        if not verb.isalpha() or not arguments:
            cause = "an unresolved merge conflict" if verb.startswith(_MERGE_CONFLICT) else "not a directive"
            raise ValueError(f"line {line} is {cause}")
        if verb == "module":
            manifest["module"] = arguments[0]
        elif verb == "require" and not _UNPUBLISHED.fullmatch(arguments[-1]):
            manifest["requires"].append(arguments[0])
        elif verb == "use":
            manifest["uses"].append(arguments[0].replace("\\", "/"))
        elif verb == "replace":
            if "=>" not in arguments[1:-1]:
                raise ValueError(f"line {line} should read `replace module => replacement`")
            if arguments[-2] == "=>":  # A replacement that is a module has a version after it.
                manifest["replaces"][arguments[0]] = arguments[-1].replace("\\", "/")
    if file_name == MODULE and not manifest["module"] and text.strip():
        raise ValueError("there is no `module` line")
    return manifest


def directives(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and words, with those of a block given its verb."""
    block: list[str] = []
    opened = 0
    for line, content in enumerate(text.split("\n"), 1):
        tokens = [token for token in _TOKEN.findall(content) if not token.startswith("//")]
        if '"' in tokens or "`" in tokens:
            raise ValueError(f"line {line} has a quote that is not closed")
        if block and tokens == [")"]:
            block = []
        elif not block and tokens[1:] == ["("]:
            block, opened = tokens[:1], line
        elif tokens and tokens[1:] != ["(", ")"]:
            words = [token.strip('"`') for token in tokens]
            yield line, words if tokens[0].startswith(_MERGE_CONFLICT) else block + words
    if block:
        raise ValueError(f"the `{block[0]}` block on line {opened} is not closed")
