"""The words of a file, found without parsing it."""

import re

_WORD = re.compile(r"\w+")
_SPACE_OUT = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))


def words(data: bytes) -> frozenset[str]:
    if data.isascii():  # twice as fast as the pattern
        return frozenset(data.translate(_SPACE_OUT).decode().split())
    return frozenset(_WORD.findall(data.decode(errors="replace")))


def anchor(name: str) -> str:
    """A word that every file spelling `name` holds. Names such as `#size` and `items$` are not words."""
    return max(_WORD.findall(name), key=len, default="")
