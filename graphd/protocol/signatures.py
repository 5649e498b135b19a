"""Checks that a declaration fits the functions that it names, which a type checker cannot follow.

The daemon runs these checks as it loads a method, and a test runs them all.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, get_args, get_type_hints

from graphd.protocol.declarations import Kind, Method, Parameter, load

_ARGUMENT_TYPES: dict[Kind, Any] = {
    "switch": bool,
    "number": int,
    "text": str,
    "content": str,
    "choice": str,
    "time": datetime,
    "ids": Sequence[str],
    "paths": Sequence[str],
    "id": str,
    "file": str,
}


class DeclarationError(Exception):
    def __init__(self, method: Method[Any], problem: str) -> None:
        super().__init__(f"the declaration of `{method.name}` is wrong: {problem}")


def argument_types(parameters: Sequence[Parameter]) -> dict[str, Any]:
    """The keywords by which a handler takes these parameters, with their types."""
    types = {}
    for parameter in parameters:
        given = _ARGUMENT_TYPES[parameter.kind]
        may_be_absent = not parameter.required and parameter.default is None
        types[parameter.keyword or parameter.name] = given | None if may_be_absent else given
    return types


def load_function(method: Method[Any], name: str) -> Callable[..., Any]:
    try:
        return load(name)
    except (ImportError, AttributeError) as error:
        raise DeclarationError(method, f"{name} cannot be loaded ({error})") from error


def check_handler(method: Method[Any], passed: Mapping[str, Any]) -> None:
    """The handler must take exactly the keywords that are `passed`, with their types, and give the declared result."""
    taken = get_type_hints(load_function(method, method.handler))
    returned = taken.pop("return", None)
    if method.result not in (returned, *get_args(returned)):
        raise DeclarationError(method, f"{method.handler} must return {method.result.__name__}")
    for name, kind in passed.items():
        if taken.pop(name, None) != kind:
            raise DeclarationError(method, f"{method.handler} must take `{name}: {kind}`")
    if taken:
        raise DeclarationError(method, f"no parameter gives {method.handler} its `{next(iter(taken))}`")


def check_renderers(method: Method[Any]) -> None:
    for name in filter(None, (method.text, *(report.renderer for report in method.reports.values()))):
        if get_type_hints(load_function(method, name)).get("answer") is not method.result:
            raise DeclarationError(method, f"{name} must take `answer: {method.result.__name__}`")
    if method.takes("limit") and not method.paged:
        raise DeclarationError(method, "it takes `limit`, so `paged` must name the lists that are cut")
    for field in method.paged:
        if field not in method.result.__annotations__:
            raise DeclarationError(method, f"`paged` names `{field}`, which {method.result.__name__} lacks")
