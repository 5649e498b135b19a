"""The English by which Rails gets from an association or a resource to its class."""

import re
from typing import Final

_IRREGULAR: Final = {"person": "people", "child": "children", "man": "men", "woman": "women", "medium": "media"}
_UNCOUNTABLE: Final = re.compile(r"(?:^|_)(?:equipment|information|money|species|series|news|fish|sheep)\Z")
_TO_SINGULAR: Final = (
    (r"(analy|diagno|synop|the)ses\Z", r"\1sis"),
    (r"(status|alias|bus)(?:es)?\Z", r"\1"),
    (r"(movie|zombie|database)s\Z", r"\1"),
    (r"quizzes\Z", "quiz"),
    (r"(x|ch|ss|sh)es\Z", r"\1"),
    (r"([^aeiouy]|qu)ies\Z", r"\1y"),
    (r"([lr])ves\Z", r"\1f"),
    (r"(?<!s)s\Z", ""),
)
_TO_PLURAL: Final = (
    (r"(x|ch|ss|sh|status|alias|bus)\Z", r"\1es"),
    (r"([^aeiouy]|qu)y\Z", r"\1ies"),
    (r"(?<!s)\Z", "s"),
)


def singular(word: str) -> str:
    return _inflected(word, {many: one for one, many in _IRREGULAR.items()}, _TO_SINGULAR)


def plural(word: str) -> str:
    return _inflected(word, _IRREGULAR, _TO_PLURAL)


def _inflected(word: str, irregular: dict[str, str], rules: tuple[tuple[str, str], ...]) -> str:
    start, joint, last = word.rpartition("_")
    if last in irregular or _UNCOUNTABLE.search(word):
        return start + joint + irregular.get(last, last)
    return next((re.sub(ending, new, word, count=1) for ending, new in rules if re.search(ending, word)), word)


def camelised(path: str) -> str:
    """`admin/user_notes` as `Admin::UserNotes`."""
    return "::".join("".join(word[:1].upper() + word[1:] for word in part.split("_")) for part in path.split("/"))
