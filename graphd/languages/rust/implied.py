"""Names that a file uses without spelling them."""

import re
from typing import Final

from graphd.facts.heads import Heads, after, introduced
from graphd.facts.keys import IMPLIED, MARKS, RE_EXPORTS

CONVERSIONS: Final = {"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}
"""Methods of the standard library that do nothing but call one of the repository's."""
_IMPL_FOR_A_SLICE: Final = re.compile(rb"for(?<!\wfor)\s*+(?:&\s*+(?:'\w++\s*+)?(?:mut\s*+)?)*+\[")
_PUBLIC_IMPORT: Final = re.compile(rb"pub\s{0,99}+(?:\([^)]{0,500}+\)\s{0,99}+)?(?:use|extern|/)")
_COMMENT_LINES: Final = re.compile(rb"\n[ \t]*+//.*+")
"""Their prose often has a keyword, such as `type`, with no end to its head."""
_PLAIN_TRAIT: Final = rb"(?:<[\w', ]{0,100}+>)? [\w:]{1,200}+(?:<[^<>{]{0,200}+>)? for (?!\s*<)"
_UP_TO_THE_BODY: Final = rb"[^{]{0,2000}+(?:\{(?![ \t\r]{0,9}+[\n}])[^{]{0,200}+){0,8}+"
_HEADS: Final = Heads(
    # Not the `impl Trait` that is the type of a parameter or of a result.
    rb"impl(?<!: impl)(?<!-> impl)(?<![\w&]impl)\b(?=(?:%b)?+(%b))" % (_PLAIN_TRAIT, _UP_TO_THE_BODY),
    # An impl may name its type by way of an alias.
    *after(b"type", rb"[^;{]{0,2000}+"),
    rb"use\b(?=((?:[\w\s:{},*#\x80-\xff]|/[/*].{0,200}+){0,2000})\bas\b)",
    *after(b"macro_rules", rb"[^{(\[]{0,2000}+"),
    without=rb"\b\w++::(?=\w)|'\w++",  # modules and lifetimes
)
"""Where the names of the types that a file extends, and of its macros, may stand."""


def implied_names(source: bytes) -> list[str]:
    implied = [IMPLIED, *(method for word, method in CONVERSIONS.items() if word.encode() in source)]
    implied += _HEADS.marks(_COMMENT_LINES.sub(b"", b"\n" + source))
    implied += [MARKS[RE_EXPORTS]] if _PUBLIC_IMPORT.search(source) else []
    return [*implied, "Slice", introduced("Slice")] if _IMPL_FOR_A_SLICE.search(source) else implied
