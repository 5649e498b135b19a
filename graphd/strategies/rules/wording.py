"""The parts of a fault's sentence."""

from collections.abc import Sequence
from typing import Final

from graphd.graph.symbols import Symbol

_MAX_LISTED: Final = 4


def named(symbol: Symbol) -> str:
    return f"`{symbol.dotted_name or symbol.path}`"


def listed(names: Sequence[str]) -> str:
    shown = [f"`{name}`" for name in names[:_MAX_LISTED]]
    if len(names) > _MAX_LISTED:
        shown.append(f"{len(names) - _MAX_LISTED} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
