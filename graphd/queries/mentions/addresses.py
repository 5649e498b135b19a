"""Whether the path in front of a name leads to a symbol, however a tool spells it.

`shop.money.price`, `shop/money.py::price`, `crate::money::price` and `src/money.price` all keep some of the symbol's
folders, its file and its classes, in order. So no tool's spelling has to be known.
"""

import re
from typing import Final, NamedTuple

from graphd.graph.symbols import Symbol
from graphd.queries.mentions.hits import Hit

_WORD: Final = re.compile(r"\w+")
_ROOTS: Final = frozenset({"crate", "super", "dist", "build", "out", "lib", "src", "app"})
"""A path may start so, and not in the repository's own folders."""
_STANDS_FOR_ITS_FOLDER: Final = frozenset({"__init__", "index", "mod"})


class Address(NamedTuple):
    name: str
    outer: tuple[str, ...]
    """The words of the folders, the file's name and the classes around it."""
    suffix: str
    is_a_member: bool = False

    def is_spelled_by(self, hit: Hit) -> bool:
        if self.is_a_member and hit.qualifier[-1:] != self.outer[-1:]:  # `shop.total` is not `shop.cart.Cart.total`
            return False
        words = [word for word in hit.qualifier if word != self.suffix]
        while len(words) > 1 and words[0] in _ROOTS:
            del words[0]
        remaining = iter(self.outer)
        return bool(words) and all(word in remaining for word in words)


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
    return Address(symbol.name, (*words, *reversed(classes)), suffix, is_a_member)
