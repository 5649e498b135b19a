"""The names that an Angular template uses."""

import re
from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

_STRING: Final = rb""""[^"]*+"|'[^']*+'"""
_TOKEN: Final = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"|<(?P<tag>[A-Za-z][\w:-]*+)(?P<attributes>(?:%b|[^<>\"']++){0,500}+)>"
    rb"|</(?P<closed>[\w:-]++)"
    rb"|\{\{(?P<shown>(?:(?!\{\{|\}\}).)*+)\}\}"
    rb"|@let\s++(?P<declared>[\w$]++)\s*+=(?P<value>(?:%b|[^;@\"']++){0,500}+);"
    rb"|@(?P<block>if|else if|else|for|empty|switch|case|default|defer|placeholder|loading|error)\b"
    rb"(?P<head>(?:%b|\{[^{}@]*+\}(?=\s*+[),])|[^{}@\"']++){0,500}+)\{"
    rb"|(?P<end>\})" % (_STRING, _STRING, _STRING),
    re.DOTALL,
)
_ATTRIBUTE: Final = re.compile(rb"""([^\s="'/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_SHOWN: Final = re.compile(rb"\{\{((?:(?!\{\{|\}\}).)*+)\}\}", re.DOTALL)
_NAME: Final = re.compile(
    rb"%b|\b(?:let|as)\s++(?P<local>[\w$]++)(?:\s*+=\s*+[\w$]++)?|[{,]\s*+[\w$]++\s*+:"
    rb"|,\s*+(?P<alias>[\w$]++)\s*+=\s*+\$\w++"
    rb"|(?<!\|)\|\s*+(?P<pipe>[\w$]++)|(?:\bthis\.(?P<own>[\w$]++))|\.\s*+[\w$]++|(?P<member>[\w$]++)" % _STRING
)
_LOOP_VARIABLE: Final = re.compile(rb"\s*\(\s*([\w$]+)\s+of\b")
_REFERENCE: Final = re.compile(rb"\s#([\w$]+)")
_KEYWORDS: Final = frozenset(b"true false null undefined this of in track trackBy typeof when on then else".split())
_VOID: Final = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_MAX_DEPTH: Final = 200


class Used(NamedTuple):
    role: Literal["member", "pipe", "element", "attribute"]
    name: str
    offset: int
    element: tuple[str, ...] = ()
    """The tag that it is, or is in, and then the names of that tag's attributes."""


class _Scope(NamedTuple):
    opener: bytes
    """A tag's name, or the brace of a block."""
    locals: set[bytes]


def names_used(text: bytes) -> Iterator[Used]:
    scopes = [_Scope(b"", set(_REFERENCE.findall(text)))]
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            scopes.append(_Scope(token["tag"], set()))
            yield from _element(text, token, scopes)
            if token["tag"] in _VOID or token[0].endswith(b"/>"):
                scopes.pop()
        elif token["block"]:
            scopes.append(_Scope(b"{", set()))
            variable = _LOOP_VARIABLE.match(text, *token.span("head"))
            scopes[-1].locals.update(variable.groups() if variable else ())
            yield from _expression(text, variable.end() if variable else token.start("head"), token.end("head"), scopes)
        elif token["shown"] or token["value"]:
            yield from _expression(text, *token.span("shown" if token["shown"] else "value"), scopes)
            scopes[-1].locals.add(token["declared"])
        elif opener := token["closed"] or (token["end"] and b"{"):
            # Some tags need not be closed.
            del scopes[max((at for at, one in enumerate(scopes) if one.opener == opener), default=len(scopes)) :]
        del scopes[_MAX_DEPTH:]


def _element(text: bytes, tag: re.Match[bytes], scopes: list[_Scope]) -> Iterator[Used]:
    attributes = list(_ATTRIBUTE.finditer(text, *tag.span("attributes")))
    names = [attribute[1].strip(b"[]()*").decode(errors="replace") for attribute in attributes]
    element, is_custom = (tag["tag"].decode(), *names), b"-" in tag["tag"]
    if is_custom:
        yield Used("element", element[0], tag.start("tag"), element)
    # What a structural directive declares holds for the other attributes too.
    for name, attribute in sorted(zip(names, attributes, strict=True), key=lambda pair: pair[1][1][:1] != b"*"):
        is_bound, value = attribute[1][:1] in b"[(*", attribute.span(attribute.lastindex or 1)
        if name.startswith("let-"):
            scopes[-1].locals.add(attribute[1][4:])
        elif name.isidentifier() and name != "class" and (is_bound or is_custom or not name.islower()):
            yield Used("attribute", name, attribute.start(), element)
        if attribute.lastindex != 1:
            for span in [value] if is_bound else [shown.span(1) for shown in _SHOWN.finditer(text, *value)]:
                yield from _expression(text, *span, scopes)


def _expression(text: bytes, start: int, end: int, scopes: list[_Scope]) -> Iterator[Used]:
    for match in _NAME.finditer(text, start, end):
        name = match["member"]
        if local := match["local"] or match["alias"]:
            scopes[-1].locals.add(local)
        elif match["pipe"]:
            yield Used("pipe", match["pipe"].decode(), match.start("pipe"))
        elif match["own"]:
            yield Used("member", match["own"].decode(), match.start("own"))
        elif name and name not in _KEYWORDS and name[:1] not in b"$0123456789":
            is_local = any(name in scope.locals for scope in scopes)
            yield from () if is_local else [Used("member", name.decode(), match.start())]
