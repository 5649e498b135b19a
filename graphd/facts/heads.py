"""The names that a file may declare for other files to find, told from its bytes without parsing them.

Where any file may hold a package's `List`, a query has to ask who declares one. Under the plain name, every lagging
file that uses a list would hold that query up. Under `introduced`, only one that says `class List` or the like does.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Final

from graphd.facts.names import anchor, words

_MARK: Final = "__declares_"
_GAP: Final = rb"(?:\s++|(?://|#(?!\[)).*+|/\*(?:[^*]|\*(?!/)){0,2000}+\*/)*+"
"""Space and comments. Nothing after it may fail, or a run of comments would be gone over again from each of them."""
NAME: Final = rb"[\w$@\x80-\xff]{1,1000}+"
ANY_NAME: Final = "__any"
"""A file that is marked with it may offer names that no head shows, as it does by passing on another's."""


def introduced(name: str) -> str:
    """The name that goes with the namespace INTRODUCES."""
    return _MARK + (name if name.isascii() and name.isidentifier() else anchor(name))


def marks_of(text: bytes) -> list[str]:
    """For text in which any word may be declared."""
    return [_MARK + word for word in words(text)]


def has_marks(implied_names: Iterable[str]) -> bool:
    return any(name.startswith(_MARK) for name in implied_names)


def ahead(head: bytes) -> bytes:
    """It is not consumed, as it may hold the next keyword. So it must be of bounded length."""
    return _GAP + b"(?=(" + head + b")?)"


def after(keywords: bytes, head: bytes = NAME) -> list[bytes]:
    """Patterns for what follows each keyword. Apart, they start with a literal and are found many times faster."""
    return [keyword + rb"\b" + ahead(head) for keyword in keywords.split()]


class Heads:
    """The one group of each pattern takes text in which a declared name may stand. It may take more, but never less."""

    def __init__(self, *patterns: bytes, ignores_case: bool = False, without: bytes = b"") -> None:
        """`without` matches what is no such name in that text."""
        self._patterns, self._ignores_case, self._without = patterns, ignores_case, without

    @cached_property
    def _compiled(self) -> list[re.Pattern[bytes]]:
        return [re.compile(pattern) for pattern in self._patterns]

    def marks(self, source: bytes) -> list[str]:
        """Give them among the file's implied names."""
        text = source.lower() if self._ignores_case else source  # `re.IGNORECASE` would be several times slower
        matches = (match for pattern in self._compiled for match in pattern.finditer(text))
        heads = b" ".join([source[match.start(1) : match.end(1)] for match in matches])
        return marks_of(re.sub(self._without, b" ", heads) if self._without else heads)
