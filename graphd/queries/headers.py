"""A declaration as it is written, on one line and without its body. It is for reading, and nothing is judged by it."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from graphd.facts.outline import Position
from graphd.queries.columns import excerpt

_MAX_LINES: Final = 60
_MAX_CHARACTERS: Final = 4000
_TOKEN: Final = re.compile(
    r"""
    (?P<comment> /\*.*?\*/ | \#[ ][^\n]* | (?<![\w)][ ])(?<!\w)//[^\n]* )
    | "(?:[^"\\\n]|\\.)*" | `[^`\n]*`
    | '(?:[^'\\\n]|\\.)*'(?!\w)  # not from one of Rust's lifetimes to the next
    | => | -> | \w+ | \S | \n | [^\S\n]+
    """,
    re.VERBOSE | re.DOTALL,
)
_EARLIER_STATEMENTS: Final = re.compile(r"\A.*(?:;|\{(?!\})|(?<!\{)\}(?=\s))")
_BODY_FOLLOWS_A_COLON: Final = re.compile(r"\s*(?:async\s+def|def|class)\s")
_AHEAD_OF_A_LITERAL: Final = frozenset({":", "=", "|", "&", "<", ",", "extends"})
"""After these a brace opens a type or a value, and not the body."""
_SLACK: Final = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


def header_of(lines: Sequence[bytes], position: Position, is_callable: bool) -> str:
    """Empty for a definition that the source does not spell out."""
    if not 0 < position.name_line <= len(lines):
        return ""
    last_line = min(max(position.end_line, position.name_line), position.name_line + _MAX_LINES)
    source = b"\n".join(lines[position.name_line - 1 : last_line])
    ahead = source[max(0, position.name_column - _MAX_CHARACTERS) : position.name_column].decode(errors="replace")
    ahead = _EARLIER_STATEMENTS.sub("", ahead, count=1)
    from_the_name = source[position.name_column :][:_MAX_CHARACTERS].decode(errors="replace")
    ends = {"\n", ";", "{"}
    if is_callable:
        ends.add("=>")
    if _BODY_FOLLOWS_A_COLON.match(ahead):
        ends.add(":")
    header = " ".join((ahead + "".join(_tokens_before(from_the_name, ends))).split())
    return excerpt(_SLACK.sub("", header).removesuffix(","))


def _tokens_before(text: str, ends: set[str]) -> Iterator[str]:
    """Up to the first of `ends` outside all brackets."""
    depth, previous = 0, ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        opens_a_literal = token == "{" and (
            previous in _AHEAD_OF_A_LITERAL or text.endswith("interface", 0, match.start())
        )
        if depth == 0 and token in ends and not opens_a_literal:
            return
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            return
        if not match["comment"]:
            yield token
            previous = token.strip() or previous
