"""The code cells of a Jupyter notebook, as one module."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from graphd.languages.kit.regions import Regions
from graphd.languages.kit.repairs import parse_with_repairs
from graphd.languages.python.escapes import escaped_names
from graphd.languages.python.magics import as_python
from graphd.languages.python.state import GRAMMAR
from graphd.languages.python.syntax import REPAIRS

_TOKEN: Final = re.compile(rb'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*+:)?|[\[\]{}]')
_ESCAPE: Final = re.compile(rb"\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.")
_SOURCE_KEYS: Final = (b'"source"', b'"input"')
"""Before version 4 of the format, a code cell had the second."""
_BULKY_KEYS: Final = (b'"outputs"', b'"attachments"', b'"widgets"')


class _Cell(NamedTuple):
    is_code: bool
    strings: list[tuple[int, int]]
    """The spans of its source, without their quotes."""


def code_in(notebook: bytes) -> Regions:
    try:
        document = json.loads(notebook.decode(errors="replace"))
    except (ValueError, RecursionError):  # as after a merge with conflicts
        regions = Regions(notebook, escaped_names(notebook))
        regions.unread.append((0, len(notebook)))
        regions.has_errors = bool(notebook.strip())
        return regions
    notebook = _without_outputs(notebook)
    sources = [cell.strings for cell in _cells(notebook) if cell.is_code and cell.strings]
    cells = [_decoded(notebook, strings) for strings in sources]
    regions = Regions(notebook, escaped_names(notebook))
    is_python = _language_of(document).startswith(("python", "ipython", "pyspark"))
    for cell, strings in zip(cells, sources, strict=True):
        if is_python:
            _add_cell(regions, cell)
        else:
            regions.unread += strings
    return regions


def _language_of(document: Any) -> str:
    for path in (("kernelspec", "language"), ("language_info", "name"), ("language",)):
        value = document
        for key in ("metadata", *path):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str) and value:
            return value.lower()
    return "python"


def _without_outputs(notebook: bytes) -> bytes:
    """What remains is still a notebook, and is on the same lines and columns. It is the text that is kept."""
    kept: list[bytes] = []
    position, depth, is_bulky, start = 0, 0, False, 0
    for token in _TOKEN.finditer(notebook):
        if token.start("string") >= 0:
            is_bulky = not depth and bool(token["colon"]) and token["string"] in _BULKY_KEYS
        elif token[0] in b"[{":
            start = start if depth else token.end()
            depth += bool(depth or is_bulky)
        elif depth and not (depth := depth - 1):
            end = token.start()
            last_line = max(start, notebook.rfind(b"\n", start, end) + 1)
            kept += [notebook[position:start], b"\n" * notebook.count(b"\n", start, end), b" " * (end - last_line)]
            position, is_bulky = end, False
    return b"".join([*kept, notebook[position:]])


def _cells(notebook: bytes) -> Iterator[_Cell]:
    keys: list[bytes] = []
    """For each object or list that is open, its latest key."""
    cell, cell_depth = _Cell(False, []), 0
    for token in _TOKEN.finditer(notebook):
        if token["string"] is None and token[0] in b"[{":
            if token[0] == b"{" and not cell_depth and keys[-2:] == [b'"cells"', b""] and b'"metadata"' not in keys[:3]:
                cell, cell_depth = _Cell(False, []), len(keys) + 1
            keys.append(b"")
        elif token["string"] is None:
            if len(keys) == cell_depth:
                cell_depth = 0
                yield cell
            keys.pop()
        elif token["colon"]:
            keys[-1] = token["string"]
        elif cell_depth and keys[cell_depth - 1] in _SOURCE_KEYS:
            cell.strings.append((token.start() + 1, token.end() - 1))
        elif cell_depth == len(keys) > 0 and keys[-1] == b'"cell_type"':
            cell = cell._replace(is_code=token["string"] == b'"code"')


def _decoded(notebook: bytes, strings: list[tuple[int, int]]) -> Regions:
    """A cell's text."""
    cell = Regions(notebook, ())
    # Writers of the oldest format left the line ends out of the list.
    lacks_line_ends = not any(notebook.find(b"\\n", start, end) >= 0 for start, end in strings[:-1])
    for start, end in strings:
        for escape in _ESCAPE.finditer(notebook, start, end):
            cell.copy(start, escape.start())
            cell.write(json.loads(b'"%b"' % escape[0]).replace("\r", "").encode(errors="replace"), escape.start())
            start = escape.end()
        cell.copy(start, end)
        if lacks_line_ends or end == strings[-1][1]:
            cell.write(b"\n", end)
    return cell


def _add_cell(regions: Regions, cell: Regions) -> None:
    """A cell that does not parse is left out, so that it cannot spoil the others."""
    python = as_python(bytes(cell.code))
    if parse_with_repairs(GRAMMAR, bytes(python.code), REPAIRS).has_error:
        regions.unread.append(cell.span_in_file((0, len(cell.code))))
        regions.has_errors = True
    else:
        regions.unread += map(cell.span_in_file, python.unread)
        regions.add_nested(python, cell)
