"""IPython's additions to Python. Where a magic runs Python, that is kept; the words of any other are mentions."""

import re
from typing import Final

from graphd.languages.kit.regions import Regions

_OPTIONS: Final = rb"(?:[ \t]++(?:-[nrplsTD][ \t]*+[^\s-]\S*+|--?[a-z][\w-]*+(?=\s)))*+[ \t]*+"
_CELL_MAGIC: Final = re.compile(rb"\s*+%%(\w+)")
_RUN_THEIR_CELL: Final = (b"time", b"timeit", b"capture", b"prun", b"debug", b"memit", b"px")
_AUTOMAGIC: Final = rb"(?:pip|conda|cd|ls|pwd|cat|mkdir|rm|cp|mv|env|matplotlib|load_ext)[ \t]++(?=[\w~/-]|\.[./])"
_MAGIC: Final = re.compile(
    rb"(?P<target>[\w.,()\[\] \t]++=[ \t]*+(?=[%!]))?"
    rb"(?:(?P<timer>%{1,2}(?:time|timeit|prun|memit|debug)\b" + _OPTIONS + rb")"
    rb"|%run[ \t]++(?:-i[ \t]++)?(?:\./)?(?P<script>[A-Za-z_]\w*+(?:/[A-Za-z_]\w*+)*+)\.py\b"
    rb"|[%!?]|[\w.*]++\?{1,2}[ \t]*+(?=\n)|" + _AUTOMAGIC + rb"(?!(?:and|or|if|in|is|not)\b|-=))"
)
_MAGIC_LINE: Final = re.compile(rb"(?:\\\n|[^\n])*+")
_INDENT: Final = re.compile(rb"[ \t]*+")
_BLANK_LINES: Final = re.compile(rb"(?:[ \t]*+\n)*+")
_TOKEN: Final = re.compile(
    rb"""\"\"\"(?:[^"\\]|\\.|"(?!""))*+(?:\"\"\")?|'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?"""
    rb"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\#[^\n]*+|\\\n|[()\[\]{}\n]""",
    re.DOTALL,
)


def as_python(cell: bytes) -> Regions:
    """`cell` ends in a line feed."""
    python = Regions(cell, ())
    if (magic := _CELL_MAGIC.match(cell)) and magic[1] not in _RUN_THEIR_CELL:
        python.unread.append((0, len(cell)))
        return python
    position = _end_of(_BLANK_LINES, cell, 0)
    margin = _end_of(_INDENT, cell, position) - position  # IPython takes the first line's indent off them all
    while position < len(cell):
        start = _end_of(_INDENT, cell, position)
        python.copy(min(position + margin, start), start)
        position = _add_line(python, start)
    return python


def _add_line(python: Regions, start: int) -> int:
    """Add the logical line that starts there, and return its end."""
    cell = python.container
    if magic := _MAGIC.match(cell, start):
        if magic["target"]:
            python.copy(*magic.span("target"))
        if not magic["timer"]:
            end = _end_of(_MAGIC_LINE, cell, start)
            python.unread.append((start, end))
            if magic["script"] and not magic["target"]:  # It leaves the script's names behind.
                python.write(b"from %b import *\n" % magic["script"].replace(b"/", b"."), magic.start("script"))
            else:
                python.write(b"__output()\n" if magic["target"] else b"pass\n", start)
            return end + 1
        start = magic.end()
    depth, end = 0, len(cell)
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in (b"(", b"[", b"{")) - (token[0] in (b")", b"]", b"}"))
        if token[0] == b"\n" and depth <= 0:
            end = token.end()
            break
    python.copy(start, end)
    return end


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
