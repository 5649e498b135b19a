"""What both ends need in order to read a message."""

import re

REQUEST, RESPONSE, NOTIFICATION = 0, 1, 2

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def unescape(text: str) -> str:
    """Undo the spelling that messages give to the bytes of a file name that are not UTF-8."""
    return _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), text)
