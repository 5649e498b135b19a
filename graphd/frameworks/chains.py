"""Chains of calls, such as `client.get().uri("/items").send()`, in which builders are written."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from graphd.languages.wiring.terms import Term

_MAX_LINKS: Final = 40


def earlier(call: "Term") -> "Iterator[Term]":
    """What it is called on, then what that is called on, and so on through locals."""
    term = call
    for _ in range(_MAX_LINKS):
        if not term.is_call or term.receiver is None:
            return
        term = term.receiver.value
        yield term


def later(term: "Term") -> "Iterator[Term]":
    """The call on it, then the call on that, and so on."""
    for _ in range(_MAX_LINKS):
        outer = term.outer
        if outer is not None and not outer.is_call and outer.receiver is term:  # the callee has a node of its own
            outer = outer.outer
        if outer is None or not outer.is_call or outer.receiver is not term:
            return
        term = outer
        yield term


def verb_of(term: "Term | None") -> str:
    return "" if term is None else verb_named(term.value.literal or term.value.name)


def verb_named(name: str) -> str:
    """By `GET`, `get` or `MethodGet`. Empty for any other name."""
    written = name.upper().removeprefix("METHOD")
    return written if written in ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE") else ""
