"""How each library names its routers and writes its paths."""

import re
from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, Piece, with_parameters

SERVE: Final = "ServeHTTP"


def _in_braces(match: re.Match[str]) -> Parameter:
    if match[0] == "*" or match[2]:
        return Parameter(match[1] or "*", REST)
    return Parameter(match[1], match[3].strip("^$") if match[3] else SEGMENT)


_BRACES: Final = with_parameters(r"\{([\w-]*)(?:(\.\.\.)|:((?:[^{}]|\{[^{}]*\})+))?\}|\*\Z", _in_braces)
_COLONS: Final = with_parameters(
    r"([:*])([\w-]*)", lambda match: Parameter(match[2] or "*", SEGMENT if match[1] == ":" else REST)
)


class Library(NamedTuple):
    style: PathStyle
    makers: tuple[str, ...]
    types: tuple[str, ...]


def _style(
    name: str,
    read: Callable[[str], Piece],
    last_slash: Literal["strict", "appended", "ignored"],
    first_wins: bool = False,
) -> PathStyle:
    return PathStyle(
        name=name, read=read, last_slash=last_slash, first_wins=first_wins, adds_slashes=True, hooks={SERVE: ()}
    )


LIBRARIES: Final = {
    "http": Library(_style("net/http", _BRACES, "appended"), ("NewServeMux",), ("ServeMux",)),
    "chi": Library(_style("chi", _BRACES, "ignored"), ("NewRouter", "NewMux"), ("Router", "Mux")),
    "gin": Library(
        _style("gin", _COLONS, "ignored"), ("New", "Default"), ("Engine", "RouterGroup", "IRouter", "IRoutes")
    ),
    "echo": Library(_style("echo", _COLONS, "strict"), ("New",), ("Echo", "Group")),
    "mux": Library(_style("gorilla", _BRACES, "strict", first_wins=True), ("NewRouter",), ("Router",)),
    "httprouter": Library(_style("httprouter", _COLONS, "ignored"), ("New",), ("Router",)),
}
"""By the name of the package."""
STYLES: Final = tuple([library.style for library in LIBRARIES.values()])
_ORIGIN: Final = re.compile(r"\b(\w++)(?:/v\d+)?\.\w+\Z")


def package_of(origin: str) -> str:
    """Of a name such as `github.com/go-chi/chi/v5.NewRouter`."""
    found = _ORIGIN.search(origin)
    return found[1] if found else ""
