"""Route templates, such as `orders/{id:int}/{part?}`."""

import re
from typing import Final

from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, with_parameters

FAMILY: Final = "dotnet"
_CONSTRAINTS: Final = {
    **dict.fromkeys(("int", "long", "min", "max", "range"), "-?[0-9]+"),
    **dict.fromkeys(("decimal", "double", "float"), "-?[0-9.,e]+"),
    "guid": "[0-9a-f-]{32,36}",
    "bool": "true|false",
    "alpha": "[a-z]+",
}


def _parameter(match: re.Match[str]) -> Parameter:
    stars, name, rest = match.groups()
    known = (_CONSTRAINTS[one] for one in re.findall(r":(\w+)", rest.lower()) if one in _CONSTRAINTS)
    is_optional = bool(stars) or rest.endswith("?") or "=" in rest.rpartition(")")[2]
    return Parameter(name, REST if stars else next(known, SEGMENT), is_optional)


STYLE: Final = PathStyle(
    name="aspnet",
    read=with_parameters(r"\{(\*{0,2})(\w+)((?:[^{}]|\{\{[^{}]*\}\})*)\}", _parameter),
    has_conditions=True,
    adds_slashes=True,
    last_slash="ignored",
    ignores_case=True,
)
