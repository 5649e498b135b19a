"""Strings that Python code imports by: those in Django's settings, and the targets of `mock.patch`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Expr, Import, Member
from graphd.facts.sites import Edge, Role
from graphd.frameworks.framework import Framework
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_PATH: Final = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*){0,15}", re.ASCII)
_OF_MODULES: Final = rb"(?:[A-Z]+_){1,3}APPS|ROOT_URLCONF|SESSION_ENGINE"
_OF_MEMBERS: Final = (
    rb"MIDDLEWARE(?:_CLASSES)?|TEMPLATES|LOGGING|CACHES|STORAGES|REST_FRAMEWORK|DATABASE_ROUTERS|PASSWORD_HASHERS"
    rb"|AUTH_PASSWORD_VALIDATORS|(?:AUTHENTICATION|EMAIL)_BACKENDS?|STATICFILES_(?:FINDERS|STORAGE)|TEST_RUNNER"
    rb"|[AW]SGI_APPLICATION|CSRF_FAILURE_VIEW|DEFAULT_FILE_STORAGE|FILE_UPLOAD_HANDLERS|FORM_RENDERER|MESSAGE_STORAGE"
    rb"|handler(?:40[034]|500)"
)
_SETTING: Final = re.compile(rb"\b(?:%b|%b)\b" % (_OF_MODULES, _OF_MEMBERS))
_SIGNS: Final = (
    *(b"_APPS", b"ROOT_URLCONF", b"_ENGINE", b"MIDDLEWARE", b"TEMPLATES", b"LOGGING", b"CACHES", b"STORAGE"),
    *(b"REST_FRAMEWORK", b"_ROUTERS", b"PASSWORD_", b"_BACKEND", b"_FINDERS", b"TEST_RUNNER", b"SGI_APP"),
    *(b"_FAILURE_VIEW", b"UPLOAD_HANDLERS", b"FORM_RENDERER", b"handler40", b"handler500"),
)
_KEYS: Final = re.compile(
    r"BACKEND|OPTIONS|context_processors|loaders|environment|class|\(\)|NAME|.*(?:_CLASS(?:ES)?|_HANDLER)"
)
"""Those whose strings are paths. Others hold the names of loggers, files and hosts."""
_MAX_DEPTH: Final = 8


def use_module(reading: "Reading", string: "Term") -> None:
    """As if it were imported. If its last name starts with a capital, that is a class in the module."""
    if names := _names_in(string):
        if names[-1][0].isupper():
            use_member(reading, string)
        else:
            _use(reading, string, names, len(names) - 1, Import(".".join(names)), "imports", "import")


def use_member(reading: "Reading", string: "Term") -> None:
    if len(names := _names_in(string)) > 1:
        module = Import(".".join(names[:-1]))
        _use(reading, string, names, len(names) - 2, module, "imports", "import")
        _use(reading, string, names, len(names) - 1, Member(module, names[-1]), "references", "read")


def _names_in(string: "Term") -> list[str]:
    path = string.literal or ""
    return path.split(".") if _PATH.fullmatch(path) and path in string.code else []


def _use(
    reading: "Reading", string: "Term", names: list[str], position: int, target: Expr, edge: Edge, role: Role
) -> None:
    from graphd.languages.kit import Usage  # it loads a parser

    offset = string.code.index(".".join(names)) + sum(len(name) + 1 for name in names[:position])
    reading.use(string, names[position], target, Usage(edge, role), offset)


def _settings(reading: "Reading") -> None:
    names = sorted({name.decode() for name in _SETTING.findall(reading.source)})
    given = [(name.name, value) for name, value in reading.bindings(*names)] if names else []
    for call in reading.calls("append", "insert", "extend"):
        given += [(call.receiver.name, one) for one in call.arguments if call.receiver and call.receiver.name in names]
    for name, value in given:
        use = use_module if re.fullmatch(_OF_MODULES, name.encode()) else use_member
        for string in _strings_in(value, True, _MAX_DEPTH):
            use(reading, string)


def _strings_in(value: "Term", is_a_path: bool, depth: int) -> "Iterator[Term]":
    if value.is_list and depth:
        for item in value.arguments:
            yield from _strings_in(item, is_a_path, depth - 1)
        for key, item in value.keywords.items():
            yield from _strings_in(item, _KEYS.fullmatch(key) is not None, depth - 1)
    elif value.literal is not None:
        yield from [value] if is_a_path else ()
    elif depth and not value.name:
        for part in value.operands:
            yield from _strings_in(part, is_a_path, depth - 1)


def _imported(reading: "Reading") -> None:
    for call in reading.calls("import_string"):
        if call.origin.startswith("django.") and (path := call.argument(0, "dotted_path")):
            use_member(reading, path)


def _patched(reading: "Reading") -> None:
    """The path may go on through a class, or through what its module imports."""
    for call in reading.calls("patch", "setattr"):
        receiver = call.receiver.name if call.receiver else ""
        is_a_mock = call.origin.endswith("mock.patch") or receiver in ("mocker", "monkeypatch")
        if is_a_mock and (path := call.argument(0, "target")) and not call.keywords.keys() & {"create", "raising"}:
            names = _names_in(path)
            target: Expr = Import(names[0]) if names else None
            for position, name in enumerate(names[1:], 1):
                target = Member(target, name)
                _use(reading, path, names, position, target, "references", "read")


DOTTED_PATHS: Final = Framework(
    name="Python's dotted paths",
    recognisers=(
        Recogniser(family="python", signs=_SIGNS, pattern=_SETTING.pattern + rb"(?: *[+:]?=|:|\.)", read=_settings),
        Recogniser(family="python", signs=(b"import_string(",), read=_imported),
        Recogniser(
            family="python",
            signs=(b"patch(", b"patch.setattr("),
            pattern=rb"""patch(?:\.setattr)?\(\s*["']\w+\.""",
            read=_patched,
        ),
    ),
)
