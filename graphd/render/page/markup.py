"""Builds HTML in which every string is text unless `tag` made it."""

import json
import re
from html import escape

from graphd.render.words import printable


class Html(str):
    """Markup that is safe as it stands."""


def tag(name: str, /, *children: str, **attributes: str | int) -> Html:
    """`name.one.two` has those classes, and `data_line` is the attribute `data-line`."""
    name, *classes = name.split(".")
    named = ({"class": " ".join(classes)} if classes else {}) | attributes
    written = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in named.items())
    return Html(f"<{name}{written}>{joined(*children)}" + ("" if name in ("input", "meta") else f"</{name}>"))


def joined(*parts: str) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(printable(part)) for part in parts))


def prose(sentence: str) -> Html:
    """A sentence from the daemon, with the names that it quotes as code."""
    parts = re.split(r"`([^`]+)`", sentence)
    return joined(*(tag("code", part) if number % 2 else part for number, part in enumerate(parts)))


def source_line(text: str, name: str) -> Html:
    """With `name` marked if it stands there once. Of two, one may be a namesake that is not at fault."""
    parts = re.split(rf"(?<!\w)({re.escape(name)})(?!\w)", text) if name else [text]
    return tag("code.source", joined(parts[0], tag("mark", name), parts[2]) if len(parts) == 3 else text)


def script_data(value: object) -> Html:
    """JSON that can neither end its script element nor open a comment in it."""
    return Html(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").replace("'", "\\u0027"))
