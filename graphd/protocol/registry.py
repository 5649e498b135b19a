"""Every method that `graphd.protocol.methods` declares, in the order in which help and tool lists show them."""

from typing import Any

from graphd.protocol.declarations import Method, Query
from graphd.protocol.methods import control, impact, listings, places

METHODS: dict[str, Method[Any]] = {
    declared.name: declared
    for module in (impact, listings, places, control)
    for declared in vars(module).values()
    if isinstance(declared, Method)
}

QUERIES: dict[str, Query[Any]] = {name: method for name, method in METHODS.items() if isinstance(method, Query)}
