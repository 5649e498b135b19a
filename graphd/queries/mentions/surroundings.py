"""What a mention is the value of: a key, an attribute, a list or a call. It is read from the text, in any syntax."""

import re
from functools import cached_property
from typing import Final

from graphd.queries.mentions.hits import Hit

_REACH: Final = 600
"""Bytes read on each side of the name. Lists and calls often take several lines."""
_BRACKET: Final = re.compile(r"[][(){}]")
_OPEN_ATTRIBUTE: Final = re.compile(r"""(?<!\S)([\w:.@*()\[\]-]+)="[^"]*\Z""")
_KEY: Final = re.compile(r"""(?<![\w-])([\w-]+)["']?[ \t]*[:=][ \t]*["'`]?[-.#]?\Z|(?<![\w-])(-m)["', ]+\Z""")
_HOLDER: Final = re.compile(r"""(?<![\w.])([\w.]+)["']?(?:<[^()]*>)?\s*(?:\+?=|:)?\s*[(\[{]*\Z""")
_FIRST_ARGUMENT: Final = re.compile(r"\s*(?:[\w.]+\.)??(\w+)(?:\.prototype|\.class|\(\))?(?: as \w+)?\s*,")
_OPENS_A_STRING: Final = re.compile(r"""["'`][-.#]?\Z""")


class Surroundings:
    def __init__(self, hit: Hit, name: str, text: bytes) -> None:
        self.hit, self.text = hit, text
        end = hit.offset + len(name.encode())
        self.before = text[max(0, hit.offset - _REACH) : hit.offset].decode(errors="replace")
        self.after = text[end : end + _REACH].decode(errors="replace")
        self.line_before = self.before.rpartition("\n")[2][-200:]

    @property
    def is_a_whole_string(self) -> bool:
        """But for one sign in front, as in `"-created"`, `".MainActivity"` and `"#onSave"`."""
        return self.after[:1] in ('"', "'", "`") and bool(_OPENS_A_STRING.search(self.before[-2:]))

    @cached_property
    def key(self) -> str:
        """As in `key: name`, `key="name"` and `-m name`."""
        found = _KEY.search(self.line_before)
        return (found[1] or found[2]) if found else ""

    @cached_property
    def attribute(self) -> str:
        """The attribute of a markup element, anywhere in whose value the name stands."""
        found = _OPEN_ATTRIBUTE.search(self.line_before)
        return found[1] if found else ""

    @cached_property
    def holder(self) -> str:
        """As in `holder(…, "name")` and `holder = […, "name"]`."""
        found = _HOLDER.search(self.before[: self._bracket][-80:]) if self._bracket >= 0 else None
        return found[1] if found else ""

    @cached_property
    def first_argument(self) -> str:
        """Its last word, as `mailer` in `getattr(self.mailer, "name")`."""
        found = _FIRST_ARGUMENT.match(self.before, self._bracket + 1) if self._bracket >= 0 else None
        return found[1] if found else ""

    @cached_property
    def _bracket(self) -> int:
        """Where in `before` the innermost open bracket is, or -1."""
        still_open: list[int] = []
        for bracket in _BRACKET.finditer(self.before):
            if bracket[0] in "([{":
                still_open.append(bracket.start())
            elif still_open:
                still_open.pop()
        return still_open[-1] if still_open else -1
