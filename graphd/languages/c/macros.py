"""Directives, and the names in code that the grammar has not seen."""

import re
from bisect import bisect_right
from collections.abc import Collection
from typing import Final

from graphd.facts.definitions import ENTRY, NOT_A_TYPE, NOT_A_VALUE, Parameter
from graphd.facts.expressions import ANY_SPACE, FILE, Expr, Import, Lookup, Member, Name
from graphd.facts.sites import CallShape
from graphd.languages import kit
from graphd.languages.c.preprocessor import Directive
from graphd.languages.c.state import Context, Frame, Scope
from graphd.languages.c.vocabulary import CALLED, EXPANDED, KEYWORDS, MACRO, PRIMITIVES

_PROBE: Final = kit.Usage("references", "probe")
_PROBING_CALL: Final = kit.Usage("calls", "probe")
_INCLUDED: Final = re.compile(rb'\s*(["<])([^">\n]+)[">]')
_DEFINED: Final = re.compile(rb"[\s\\]*(\w+)(?:\(([^()]*)\))?")
_NAME: Final = re.compile(
    rb"(?:(?P<before>(?<!\.)\.|->|##|::)[ \t]*+)?(?<!\w)(?P<name>[A-Za-z_]\w*+)(?P<after>[ \t]*+(?:\(|##))?"
)
_WORD: Final = re.compile(rb"[A-Za-z_]\w*")
_LOCAL: Final = re.compile(rb"\b(\w+)[ *]+(\w+)\s*[=;]")
_PUNCTUATION: Final = re.compile(rb"[(),{}]")
_MAX_CALL_BYTES: Final = 2000


def read_directives(context: Context) -> None:
    """After the walk, since what a directive uses belongs to the symbol around it."""
    file = context.state.file
    holders = _Holders(context)
    for directive in file.directives:
        if directive.position in file.disabled:
            continue
        if directive.word == b"define":
            _define(context, directive)
        elif directive.word in (b"include", b"include_next", b"import") and _include(context, directive):
            continue
        elif directive.word not in (b"error", b"warning", b"endif", b"else"):
            _read_names(context, directive.after_word, directive.end, holders.at(directive.start), only_macros=True)
    if any(not holders.at(start).holder for start, _ in file.conditional):  # a condition decides what is defined
        context.facts[FILE].flags |= ENTRY
    code = bytearray(file.code)
    for directive in file.directives if file.unread else ():
        code[directive.start : directive.end] = b" " * (directive.end - directive.start)
    for start, end in _joined(file.unread):
        if start in context.state.named_tests:
            continue
        scope = holders.at(start)
        if not scope.holder and code.find(b"(", start, end) >= 0:  # what the macro defines has users of its own
            context.facts[FILE].flags |= ENTRY
        _read_names(context, start, end, scope, code=code)
        context.state.unread.update(word.decode() for word in _WORD.findall(code, start, end))


def _joined(extents: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(extents):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


class _Holders:
    """Finds the innermost symbol around a place."""

    def __init__(self, context: Context) -> None:
        self._extents = sorted(
            (start, -end, index) for index, (start, end) in context.facts.outliner.extents() if index
        )
        self._outer: list[int] = []
        around: list[int] = []
        for position, (start, _, _) in enumerate(self._extents):
            while around and -self._extents[around[-1]][1] <= start:
                around.pop()
            self._outer.append(around[-1] if around else -1)
            around.append(position)

    def at(self, offset: int) -> Scope:
        position = bisect_right(self._extents, (offset, 1, 0)) - 1
        while position >= 0 and -self._extents[position][1] <= offset:
            position = self._outer[position]
        return kit.Scope(Frame(), self._extents[position][2] if position >= 0 else FILE)


def _include(context: Context, directive: Directive) -> bool:
    """False if a macro gives the path."""
    if not (found := _INCLUDED.match(context.source, directive.after_word)):
        return False
    specifier = (found[1] + found[2]).decode(errors="replace").replace("\\", "/")
    context.state.notes["includes"].append(specifier)
    name = specifier[1:].rpartition("/")[2]
    context.use(name, Import(specifier), kit.Scope(Frame()), context.state.span(*found.span(2)), kit.IMPORT)
    return True


def _define(context: Context, directive: Directive) -> None:
    state = context.state
    if not (found := _DEFINED.match(state.file.code, directive.after_word, directive.end)):
        return
    name, flags = found[1].decode(), MACRO | state.flags_at(directive.start)
    listed = [part.strip(" \t\n\\") for part in (found[2] or b"").decode(errors="replace").split(",")]
    if found[2] is None:
        if name.startswith("_") or directive.start < state.last_include:  # it may set up a library's header
            flags |= ENTRY
        body = state.file.code[found.end() : directive.end].strip(b" \t\n\\")
        other = body.decode() if _WORD.fullmatch(body) else name
        index = context.facts.define(name, "variable", FILE, flags, None if other == name else Name(other))
    else:
        index = context.facts.define(name, "function", FILE, flags | NOT_A_TYPE | NOT_A_VALUE)
        context.facts[index].detail.parameters = tuple(
            Parameter(part, passing="rest" if part.endswith("...") else "position_only") for part in listed if part
        )
    signature = b"" if found[2] is None else b"(" + found[2] + b")"
    context.facts.place(index, state.span(directive.start, directive.end), state.span(*found.span(1)), signature)
    own = {name, *(part.removesuffix("...") for part in listed)}
    for type_, local in _LOCAL.findall(state.file.code, found.end(), directive.end):
        if type_.decode() in PRIMITIVES:
            own.add(local.decode())
    _read_names(context, found.end(), directive.end, kit.Scope(Frame(), index), own, is_a_body=True)


def _read_names(
    context: Context,
    start: int,
    end: int,
    scope: Scope,
    own: Collection[str] = (),
    *,
    is_a_body: bool = False,
    only_macros: bool = False,
    code: bytearray | None = None,
) -> None:
    """Each name is a use. Only a macro's body is sure to be compiled as it is written."""
    state = context.state
    for found in _NAME.finditer(state.file.code if code is None else code, start, end):
        name, before, after = found["name"].decode(), found["before"], bytes(found["after"] or b"").strip()
        is_member = before in (b".", b"->")
        if name in KEYWORDS or (name in own and not is_member):
            continue
        if b"##" in (before, after):  # a part of a name
            context.facts.quoted.add(name)
            continue
        usage = kit.READ if is_a_body else _PROBE
        if after and not only_macros:
            shape = _shape(state.file.code, found.end(), end) if is_a_body else None
            usage = kit.Usage("calls", "call", shape) if is_a_body else _PROBING_CALL
        target: Expr
        if is_member:
            target = Member(None, name)
        elif only_macros:
            target = Name(name)
        else:
            target = Lookup(
                EXPANDED, Name(name, FILE if is_a_body else scope.holder, CALLED if after else ANY_SPACE), name
            )
        context.use(name, target, scope, state.span(*found.span("name")), usage)


def _shape(code: bytes, start: int, end: int) -> CallShape | None:
    """Of the call whose arguments start here."""
    depth, commas = 1, 0
    for mark in _PUNCTUATION.finditer(code, start, min(end, start + _MAX_CALL_BYTES)):
        depth += (mark[0] in b"({") - (mark[0] in b")}")
        commas += depth == 1 and mark[0] == b","
        if not depth:
            listed = code[start : mark.start()].strip(b" \t\n\\")
            is_unsure = b"__VA_" in listed or b"<" in listed or b"##" in listed or b"args" in listed
            return None if is_unsure else CallShape(commas + bool(listed))
    return None
