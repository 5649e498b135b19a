"""What the search for exposure finds."""

from typing import NamedTuple

from graphd.graph.symbols import Symbol


class Exposure(NamedTuple):
    symbol: Symbol
    how: str
    is_sure: bool = True
