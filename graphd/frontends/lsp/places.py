"""Between the editor's URIs and positions, and the daemon's paths, lines and columns."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from lsprotocol import types
from pygls.workspace import PositionCodec

from graphd.protocol.messages import unescape
from graphd.protocol.methods.places import NamePlace, PlacedSymbol
from graphd.protocol.root import relative_to_root
from graphd.protocol.spelling import real_path
from graphd.render.words import as_unicode

# Not `splitlines`, which also breaks at a form feed and at U+2028.
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_BYTE_ORDER_MARK = "\ufeff"


def local_path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    return Path(path) if parts.scheme == "file" and "\0" not in path else None


class Files:
    """The root's files by URI. The editor may know the root through a symbolic link, and gets its own spelling back."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root = root
        self.open_uris: dict[str, str] = {}
        self._spelled = next((above for above in (folder, *folder.parents) if real_path(above) == str(root)), root)

    def path(self, uri: str) -> str | None:
        path = (local := local_path(uri)) and relative_to_root(local, self.root)
        return as_unicode(path) if path else None

    def uri(self, path: str) -> str:
        return self.open_uris.get(path) or self.on_disk(path).as_uri()

    def on_disk(self, path: str) -> Path:
        return self._spelled / unescape(path)


class Places:
    """For one request: it reads each file once. The daemon counts code points from 1, after any byte-order mark."""

    def __init__(self, files: Files, buffers: Mapping[str, str], codec: PositionCodec) -> None:
        self._files, self._buffers, self._codec = files, dict(buffers), codec
        self._lines: dict[str, list[str]] = {}

    def column(self, path: str, position: types.Position) -> int:
        text, units = self._line(path, position.line + 1), 0
        for index, character in enumerate(text):
            if (units := units + self._codec.client_num_units(character)) > position.character:
                return max(1, index + 1 - text.startswith(_BYTE_ORDER_MARK))
        return len(text.removeprefix(_BYTE_ORDER_MARK)) + 1

    def range(self, place: NamePlace) -> types.Range:
        """Of a site, or of the name in a record."""
        path, line = place["file_path"], place["line"]
        return types.Range(self._position(path, line, place["column"]), self._position(path, line, place["end_column"]))

    def location(self, place: NamePlace) -> types.Location:
        return types.Location(self._files.uri(place["file_path"]), self.range(place))

    def extent(self, record: PlacedSymbol) -> types.Range:
        path, first, last = record["file_path"], record["start_line"], max(record["end_line"], record["line"])
        end = self._position(path, last, len(self._line(path, last)) + 1)
        return types.Range(types.Position(max(0, min(first, record["line"]) - 1), 0), end)

    def find(self, path: str, names: list[str], first: int, last: int) -> NamePlace:
        """The place of one of the names within those lines, for answers without columns; else the first line's text."""
        for line in range(first, last + 1):
            text = self._line(path, line).removeprefix(_BYTE_ORDER_MARK)
            for name in names:
                if match := re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text):
                    return {"file_path": path, "line": line, "column": match.start() + 1, "end_column": match.end() + 1}
        text = self._line(path, first).removeprefix(_BYTE_ORDER_MARK).rstrip()
        indent = len(text) - len(text.lstrip())
        return {"file_path": path, "line": first, "column": indent + 1, "end_column": len(text) + 1}

    def _position(self, path: str, line: int, column: int) -> types.Position:
        text = self._line(path, line)
        before = text[: column - 1 + text.startswith(_BYTE_ORDER_MARK)]
        return types.Position(
            max(0, line - 1), len(before) if before.isascii() else self._codec.client_num_units(before)
        )

    def _line(self, path: str, line: int) -> str:
        if path not in self._lines:
            text = self._buffers.get(path, "")
            if path not in self._buffers:
                with suppress(OSError):  # it has just gone
                    text = self._files.on_disk(path).read_bytes().decode("utf-8-sig", errors="replace")
            self._lines[path] = _LINE_BREAK.split(text)
        return "".join(self._lines[path][line - 1 : line])
