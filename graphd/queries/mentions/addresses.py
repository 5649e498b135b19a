"""Whether the path in front of a name leads to a symbol, however a tool spells it.

`shop.money.price`, `shop/money.py::price`, `crate::money::price` and `src/money.price` all keep some of the symbol's
folders, its file and its classes, in order. So no tool's spelling has to be known.
"""

import re
from enum import IntEnum
from typing import Final, NamedTuple

from graphd.graph.symbols import Symbol
from graphd.queries.mentions.hits import Hit

_WORD: Final = re.compile(r"\w+")
_ROOTS: Final = frozenset({"crate", "super", "dist", "build", "out", "lib", "src", "app"})
"""A path may start so, and not in the repository's own folders."""
_STARTS_AT_A_HOST: Final = re.compile(r"(?<![\w/.-])[\w-]+\.[a-z]+/[\w/.-]+\.\w")
"""As a Go import path does, which has the module's name ahead of the repository's folders."""
_STANDS_FOR_ITS_FOLDER: Final = frozenset({"__init__", "index", "mod"})


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    """Some folders are left out, as they are where a package hands the name on."""
    CLOSE = 2
    """It is the end of the address."""


class Address(NamedTuple):
    name: str
    outer: tuple[str, ...]
    """The words of the folders, the file's name and the classes around it."""
    suffix: str
    is_a_member: bool = False
    class_count: int = 0
    """How many of `outer` are classes."""

    def is_spelled_by(self, hit: Hit) -> bool:
        return self.fit(hit) != Fit.NONE

    def fit(self, hit: Hit) -> Fit:
        if self.is_a_member and hit.qualifier[-1:] != self.outer[-1:]:  # `shop.total` is not `shop.cart.Cart.total`
            return Fit.NONE
        written = tuple([word for word in hit.qualifier if word != self.suffix])
        if not written:
            return Fit.NONE
        file_at = len(self.outer) - self.class_count - 1
        without_the_file = (*self.outer[:file_at], *self.outer[file_at + 1 :])
        if written in (self.outer[-len(written) :], without_the_file[-len(written) :]):
            return Fit.CLOSE
        if without_the_file == written[-len(without_the_file) :] and _STARTS_AT_A_HOST.search(hit.text):
            return Fit.CLOSE
        if self.is_a_member and len(written) > 2 and written[0] == self.outer[0]:  # through a module that imports it
            return Fit.LOOSE
        while len(written) > 1 and written[0] in _ROOTS:
            written = written[1:]
        remaining = iter(self.outer)
        return Fit.LOOSE if all(word in remaining for word in written) else Fit.NONE


def address_of(symbol: Symbol) -> Address:
    """A file goes by its module's name."""
    stem, _, suffix = symbol.path.rpartition(".")
    words = _WORD.findall(stem)
    if not symbol.index:
        if len(words) > 1 and words[-1] in _STANDS_FOR_ITS_FOLDER:
            del words[-1]
        return Address("".join(words[-1:]), tuple(words[:-1]), suffix)
    classes = [outer.name for outer in symbol.ancestors() if outer.index and outer.name]
    is_a_member = symbol.parent is not None and symbol.parent.index > 0 and symbol.parent.kind != "namespace"
    return Address(symbol.name, (*words, *reversed(classes)), suffix, is_a_member, len(classes))
