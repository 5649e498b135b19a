"""Takes a request to the method that the registry declares for it."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import anyio.to_thread

from graphd.daemon.params import ParameterReader
from graphd.daemon.queries import answer_query
from graphd.daemon.state import Session
from graphd.protocol.declarations import Arguments, Method, Query, load
from graphd.protocol.errors import GraphdError
from graphd.protocol.registry import METHODS
from graphd.protocol.signatures import argument_types, check_handler, check_renderers
from graphd.queries.binding import BoundQuery
from graphd.render.formats import render


class Route(NamedTuple):
    method: Method[Any]
    parameters: ParameterReader
    handle: Callable[[Session, Arguments], Awaitable[Mapping[str, object]]]


def route_to(method: Method[Any]) -> Route:
    """Raises DeclarationError if a function that the method names is missing or does not fit."""
    check_renderers(method)
    if isinstance(method, Query):
        return Route(method, ParameterReader(method), partial(answer_query, BoundQuery(method)))
    check_handler(method, {"session": Session} | argument_types(method.parameters))
    handler: Callable[..., Awaitable[Mapping[str, object]]] = load(method.handler)

    async def handle(session: Session, given: Arguments) -> Mapping[str, object]:
        keywords = {parameter.keyword or parameter.name: given[parameter.name] for parameter in method.parameters}
        return await handler(session=session, **keywords)

    return Route(method, ParameterReader(method), handle)


@cache
def route_named(name: str) -> Route:
    """A method's code is loaded when it is first called, or in the first pause, as a start is the sooner for that."""
    return route_to(METHODS[name])


async def call(session: Session, name: str, arguments: object) -> Mapping[str, object] | str:
    if name not in METHODS:
        raise GraphdError("unknown_method", f"there is no `{name[:100]}`; the methods are {', '.join(METHODS)}")
    route = route_named(name)
    given = route.parameters.read(arguments, session.daemon.locations.root)
    answer = await route.handle(session, given)
    if given["format"] == "json":
        return answer
    # In a thread, a long rendering shares the interpreter with the loop instead of stopping it.
    return await anyio.to_thread.run_sync(render, route.method, answer, given["format"], abandon_on_cancel=True)
