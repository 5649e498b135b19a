"""What the spelling of a name tells."""

import re
from typing import Final

_WORD: Final = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def is_distinctive(name: str) -> bool:
    """A name of several words is seldom met by chance."""
    return len(_WORD.findall(name)) > 1


def last_word(name: str) -> str:
    """A variable is often named after its class, as `order` is after `Order` or `PurchaseOrder`."""
    return "".join(_WORD.findall(name)[-1:]).lower()
