"""Checks a request's parameters against the method's declaration, and spells ids and paths as the graph does."""

import posixpath
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, assert_never

import msgspec
from msgspec import Meta

from graphd.protocol.declarations import Arguments, Method, Parameter, Query
from graphd.protocol.errors import GraphdError
from graphd.protocol.messages import unescape
from graphd.protocol.parameters import SCOPE
from graphd.protocol.spelling import Spelling

MAX_LIST_ITEMS = 10_000
MAX_TEXT_LENGTH = 4096
MAX_NUMBER = 2**53

_Text = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH)]
_Texts = Annotated[list[_Text], Meta(max_length=MAX_LIST_ITEMS)]


class ParameterReader:
    def __init__(self, method: Method[Any]) -> None:
        self._method = method
        fields = [("format", str, "json"), *map(_field, method.parameters)]
        self._shape = msgspec.defstruct(method.name, fields, kw_only=True)

    def read(self, arguments: object, root: Path) -> Arguments:
        """The last part of a request, as a value for `format` and for each declared parameter."""
        method = self._method
        given = self._convert(arguments)
        if given["format"] not in method.formats:
            formats = ", ".join(method.formats)
            raise GraphdError("bad_request", f"parameter `format`: for {method.name} it is one of {formats}")
        if objection := _objection(method, given):
            raise GraphdError("bad_request", objection)
        for parameter in method.parameters:
            if given[parameter.name] is not None:
                given[parameter.name] = _respelled(parameter, given[parameter.name], root)
        return given | method.switches_for(given["format"])

    def _convert(self, arguments: object) -> dict[str, Any]:
        if arguments in (None, [], [None], [[]]):  # Lua cannot tell an empty map from an empty array
            arguments = [{}]
        if not (isinstance(arguments, list) and len(arguments) == 1 and isinstance(given := arguments[0], dict)):
            raise GraphdError("bad_request", "the parameters must be one map, in an array: [0, id, method, [{...}]]")
        for key in given:
            if key not in self._shape.__struct_fields__:
                known = ", ".join(sorted(self._shape.__struct_fields__))
                raise GraphdError("bad_request", f"unknown parameter `{str(key)[:100]}`; this method takes {known}")
        try:
            defaults = self._method.defaults_for(str(given.get("format")))
            return msgspec.structs.asdict(msgspec.convert(defaults | given, self._shape))
        except (msgspec.ValidationError, UnicodeError) as error:
            problem, _, place = str(error).partition(" - at `$.")
            problem = problem.replace("Object missing required field", "missing parameter")[:200]
            raise GraphdError("bad_request", f"parameter `{place}: {problem}" if place else problem) from None


def _field(parameter: Parameter) -> tuple[str, Any, Any]:
    """The name, type and default of a struct's field."""
    if parameter.required:
        return parameter.name, _wire_type(parameter), msgspec.NODEFAULT
    if parameter.default is None:
        return parameter.name, _wire_type(parameter) | None, None
    return parameter.name, _wire_type(parameter), parameter.default


def _wire_type(parameter: Parameter) -> Any:
    match parameter.kind:
        case "switch":
            return bool
        case "number":
            if parameter.least is None and parameter.most is None:
                return int
            return Annotated[int, Meta(ge=parameter.least, le=parameter.most or MAX_NUMBER)]
        case "text" | "id" | "file":
            return _Text
        case "content":
            return str
        case "choice":
            return Literal[parameter.choices]
        case "time":
            return Annotated[datetime, Meta(tz=True)]
        case "ids":
            return _Texts | str
        case "paths":
            return _Texts
        case _:
            assert_never(parameter.kind)


def _objection(method: Method[Any], given: Arguments) -> str | None:
    has_ids_and_diff = method.takes(SCOPE.name) and given.get("ids") is not None
    if has_ids_and_diff and (given["base_ref"] or given["paths"] or given["scope"] not in (None, "all")):
        return "give either `ids` or a diff (`scope`, `base_ref`, `paths`), not both"
    if isinstance(method, Query) and method.objection:
        return method.objection(given)
    return None


def _respelled(parameter: Parameter, value: Any, root: Path) -> object:
    spelling = Spelling(root)
    match parameter.kind:
        case "ids":
            return [_id_as_listed(text, spelling) for text in _split_ids(parameter.name, value, root)]
        case "id":
            return _id_as_listed(_split_ids(parameter.name, [value], root)[0], spelling)
        case "file":
            return spelling.of(_path_in_root(parameter.name, value, root))
        case "paths":
            paths = [spelling.of(_path_in_root(parameter.name, path, root)) for path in value]
            covers_the_root = not paths or "." in paths
            return None if covers_the_root else paths
    return value


def _id_as_listed(text: str, spelling: Spelling) -> str:
    """A bare name is left alone, even if a folder is so called."""
    path, separator, name = text.partition("::")
    is_path = (separator or "/" in path or "." in path) and ".." not in path.split("/")
    return spelling.of(path) + separator + name if is_path else text


def _split_ids(name: str, ids: list[str] | str, root: Path) -> list[str]:
    parts = ids.split(",", MAX_LIST_ITEMS) if isinstance(ids, str) else ids
    wanted = [unescape(part.strip()).removeprefix(f"{root}/") for part in parts if part.strip()]
    if not 0 < len(wanted) <= MAX_LIST_ITEMS or any(len(text) > MAX_TEXT_LENGTH for text in wanted):
        raise GraphdError("bad_request", f"`{name}` must be 1 to {MAX_LIST_ITEMS} symbol ids, names or paths")
    return wanted


def _path_in_root(name: str, path: str, root: Path) -> str:
    normal = Path(posixpath.normpath(root / unescape(path)))
    if "\0" in path or not normal.is_relative_to(root):
        raise GraphdError("bad_request", f"`{name}`: {path[:200]!r} is not in {root}; give a path relative to it")
    return normal.relative_to(root).as_posix()
