"""The valid code that the grammar rejects."""

import re
from typing import Final

from graphd.languages.kit.repairs import Repair


def _defaults_as_bounds(header: re.Match[bytes]) -> bytes:
    """`[T = int, U: A = B]` becomes `[T : int, U: A | B]`, which uses the same names."""
    text = bytearray(header[0])
    depth, has_bound = 0, False
    for position, byte in enumerate(text):
        depth += (byte in b"[({") - (byte in b"])}")
        if depth == 0 and byte == ord("]"):
            break
        if depth == 1 and byte in b",:":
            has_bound = byte == ord(":")
        elif depth == 1 and byte == ord("="):
            text[position] = ord("|" if has_bound else ":")
    return bytes(text)


REPAIRS: Final = (
    Repair(rb"\b(?:def|class|type) \w+\[(?:(?!\b(?:def|class|type) )[\s\S]){0,2000}", _defaults_as_bounds),
    # A lazy import. The statement has to keep its indentation.
    Repair(rb"\blazy (import|from)\b", lambda match: match[1].ljust(len(match[0]))),
    # Unpacking in a comprehension.
    Repair(rb"(?<=\{)\*\*(?=[\w.]+(?:\([^()\n]*\))? for )"),
)
