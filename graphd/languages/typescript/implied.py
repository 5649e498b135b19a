"""Names that a file may be indexed under without spelling them, told from its bytes."""

import re
from typing import Final

from graphd.facts.heads import ANY_NAME, NAME, Heads, after, introduced
from graphd.facts.keys import COMPUTED_IMPORT, GLOBALS, IMPLIED, MARKS, RE_EXPORTS
from graphd.languages.typescript.conventions import CHILDREN, EMPTY_LITERAL, NAMELESS

_NAMELESS_SPECIFIER: Final = re.compile(
    # Not a separator that a string is split at, joined with or searched for.
    rb"""["'`](?<!split\(.)(?<!join\(.)(?<!With\(.)(?<!includes\(.)(?<!ndexOf\(.)(?<!== .)[./@~#$]+["'`]"""
    rb"""|/\.\.?/?["'`]"""
)
_DEFAULT: Final = re.compile(rb"default(?:(?<=\.default)\b|:)")
_LOADS_BY_PATTERN: Final = re.compile(
    rb"""(?:import|require)(?:\s*\((?!\s*["'][^"'\n]*["']\s*[,)])|\.(?:meta\.(?:glob|webpackContext)|context))"""
)
_MODIFIER: Final = rb"(?:declare|abstract|async|const|let|var|function|class|interface|type|enum|namespace)\b[\s*]*+"
_EXPORTED: Final = Heads(*after(b"export", rb"(?:" + _MODIFIER + rb"){0,3}+(?:[{\[][^}\]]{0,4000}+|" + NAME + rb")"))
"""It misses rare forms, such as the second of `export const a = 1, b = 2`, which are then sought in every file."""
_SPACE: Final = rb"\s{0,99}+"
"""It is bounded, as a large file is scanned in pieces. In the patterns after it, a slash starts a comment."""
_EXPORTS_ANY: Final = re.compile(rb"export(?:%b(?:type%b)?[*=/]|s%b[.=,])" % (_SPACE, _SPACE, _SPACE))
_EXPORTS_BY_NAME: Final = re.compile(
    rb"export%b(?:(?:type%b)?\{|import|default\b(?!%b(?:function|class|async|\{)\W))" % (_SPACE, _SPACE, _SPACE)
)
_AUGMENTS: Final = re.compile(rb"declare%b(?:global|/)" % _SPACE)
_PREAMBLE: Final = rb"""(?:\xef\xbb\xbf|\s++|(?://|#!).*+|/\*(?:[^*]++|\*(?!/))*+\*/|["']use \w++["'];?)*+"""
_STARTS_AS_A_MODULE: Final = re.compile(_PREAMBLE + rb"""(?:import|export)\s++[\w{*"']""")
_KEYLESS: Final = re.compile(rb"\{\s*(?:\}|\.\.\.)")


def implied_names(source: bytes) -> tuple[str, ...]:
    may_be_nameless = _may_take_a_default(source) or _NAMELESS_SPECIFIER.search(source)
    conditions = {NAMELESS: may_be_nameless, EMPTY_LITERAL: _KEYLESS.search(source), CHILDREN: b"</" in source}
    conditions[COMPUTED_IMPORT] = _LOADS_BY_PATTERN.search(source)
    conditions[MARKS[GLOBALS]] = not _STARTS_AS_A_MODULE.match(source) or _AUGMENTS.search(source)
    conditions[introduced(ANY_NAME)] = exports_any = _EXPORTS_ANY.search(source)
    conditions[MARKS[RE_EXPORTS]] = exports_any or _EXPORTS_BY_NAME.search(source)
    return (IMPLIED, *_EXPORTED.marks(source), *[name for name, holds in conditions.items() if holds])


def _may_take_a_default(source: bytes) -> bool:
    """As a member or a key. After a statement or a block, the word starts the last case of a switch."""
    ahead = (source[max(0, match.start() - 40) : match.start()] for match in _DEFAULT.finditer(source))
    return not all(text.rstrip().endswith((b";", b"}")) and b"//" not in text for text in ahead)
