"""The words of a file, found without parsing it."""

import re

_WORD = re.compile(r"\w+")
_SPACE_OUT = bytes(byte if byte > 127 or _WORD.match(chr(byte)) else ord(" ") for byte in range(256))


def words(data: bytes) -> frozenset[str]:
    # Splitting is twice as fast as the pattern, which is left the few pieces that are not ASCII.
    pieces = frozenset(data.translate(_SPACE_OUT).decode(errors="replace").split())
    if data.isascii():
        return pieces
    mixed = [piece for piece in pieces if not piece.isascii()]
    return pieces.difference(mixed).union(_WORD.findall(" ".join(mixed)))


def anchor(name: str) -> str:
    """A word that every file spelling `name` holds. Names such as `#size` and `items$` are not words."""
    return max(_WORD.findall(name), key=len, default="")
