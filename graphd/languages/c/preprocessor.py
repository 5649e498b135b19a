"""Takes comments, strings and directives out of a file, so that the grammar sees the code of every `#if` arm.

Nothing is expanded, and every byte keeps its place.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

Extent: TypeAlias = tuple[int, int]

_TO_BLANKS: Final = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_COMMENT_OR_LITERAL: Final = re.compile(
    rb"""//(?:[^\\\n]+|\\.?)*+|/\*.*?(?:\*/|\Z)"""
    rb"""|"(?:(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)|(?:[^"\\\n]+|\\.)*+"?)"""
    rb"""|'(?:(?<![0-9a-fA-F]')|(?<=u8')|(?<=case'))(?:[^'\\\n]|\\.){1,10}'""",
    re.DOTALL,
)
_DIRECTIVE: Final = re.compile(rb"^[ \t]*(#[ \t]*(\w*)(?:[^\\\n]+|\\[ \t]*\n|\\)*+)", re.MULTILINE)
_GUARD: Final = re.compile(rb"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1\b[ \t1]*\n")


class Directive(NamedTuple):
    position: int
    """Among the file's directives."""
    word: bytes
    start: int
    after_word: int
    end: int


@dataclass
class Preprocessed:
    code: bytes = b""
    """Without comments and the contents of strings."""
    text: bytearray = field(default_factory=bytearray)
    """What the grammar is given."""
    strings: list[Extent] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    disabled: set[int] = field(default_factory=set)
    """The positions of those under `#if 0`."""
    unread: list[Extent] = field(default_factory=list)
    """Code that is kept from the grammar. Its names are still uses."""
    conditional: list[Extent] = field(default_factory=list)
    """The outermost `#if` blocks, apart from an include guard."""
    starts: dict[int, int] = field(default_factory=dict)
    """Where a declaration really starts, by where it does once its macros are taken out."""

    def blank(self, start: int, end: int) -> None:
        self.text[start:end] = self.text[start:end].translate(_TO_BLANKS)

    def withhold(self, start: int, end: int) -> None:
        self.unread.append((start, end))
        self.blank(start, end)


def preprocess(source: bytes) -> Preprocessed:
    file = Preprocessed()

    def emptied(match: re.Match[bytes]) -> bytes:
        found = match[0]
        if found[0] == ord("/"):
            return found.translate(_TO_BLANKS)
        if found[0] == ord("'"):
            return b"'0'".ljust(len(found)) if b"\n" not in found else found
        file.strings.append(match.span())
        if b"\n" not in found:
            return b'"' + b" " * (len(found) - 2) + b'"' * (len(found) > 1)
        rest = found[2:].translate(_TO_BLANKS)
        return b'""' + (rest if match[1] is not None else rest.replace(b" \n", b"\\\n"))

    file.code = _COMMENT_OR_LITERAL.sub(emptied, source)
    if b'R"' in source:  # the prefix of a raw string, which now looks like a plain one
        file.code = re.sub(rb'\b(?:u8|[uUL])?R(?=")', lambda match: b" " * len(match[0]), file.code)
    file.text = bytearray(file.code)
    for position, match in enumerate(_DIRECTIVE.finditer(file.code)):
        start, end = match.span(1)
        file.directives.append(Directive(position, match[2], start, match.end(2), start + len(match[1].rstrip())))
        file.blank(start, end)
    _choose_arms(file)
    return file


def _choose_arms(file: Preprocessed) -> None:
    open_blocks: list[list[Directive]] = []
    guard = _GUARD.match(file.code, file.directives[0].start) if file.directives else None
    is_guarded = guard is not None and file.directives[-1].word == b"endif"
    if is_guarded:
        del file.directives[:2]
    for directive in file.directives:
        if directive.word.startswith(b"if"):
            open_blocks.append([directive])
        elif open_blocks and directive.word.startswith(b"el"):
            open_blocks[-1].append(directive)
        elif open_blocks and directive.word == b"endif":
            block = [*open_blocks.pop(), directive]
            if len(open_blocks) < 32:  # each level goes over its text again
                _keep_what_parses(file, block)
            if not open_blocks:
                file.conditional.append((block[0].start, directive.end))


def _keep_what_parses(file: Preprocessed, block: list[Directive]) -> None:
    """All arms are kept if each is whole declarations or statements. Otherwise only the first can be."""
    has_partial_arm = has_arm = False
    for opening, closing in pairwise(block):
        if file.code[opening.after_word : opening.end].strip() == b"0":
            file.strings.append((opening.end, closing.start))
            file.disabled.update(range(opening.position + 1, closing.position))
            file.blank(opening.end, closing.start)
        elif len(block) > 2 and (arm := file.text[opening.end : closing.start].strip()):
            is_balanced = arm.count(b"{") == arm.count(b"}") and arm.count(b"(") == arm.count(b")")
            if has_partial_arm or (has_arm and not is_balanced):
                file.withhold(opening.end, closing.start)
            has_partial_arm |= not is_balanced or arm[-1] not in b";},"
            has_arm = True
