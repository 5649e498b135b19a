"""Where on its line a name stands. Facts hold no columns, so they are found in the text, only when asked for."""

import re
from typing import NamedTuple

from graphd.facts.definitions import NAME_LINE
from graphd.facts.expressions import Call, Expr, Index, InstanceOf, Member, Name
from graphd.graph.links import Link
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.messages import Answer

_NAME = re.compile(r"#?[\w$]+")
_CONTEXT = 200
"""Characters looked at before a name, so that a minified line costs no more than its length."""


class Span(NamedTuple):
    """In code points, from 0, without its end."""

    start: int
    end: int

    def fields(self, line: int) -> Answer:
        return {"line": line, "column": self.start + 1, "end_column": self.end + 1}


class Columns:
    """For one query, which must have read the body of each file that it asks about."""

    def __init__(self) -> None:
        self._lines: dict[SourceFile, list[bytes]] = {}
        self._uses: dict[tuple[SourceFile, str, int, int], list[Span]] = {}

    def text(self, file: SourceFile, line: int) -> str:
        if file not in self._lines:
            self._lines[file] = file.lines()
        return b"".join(self._lines[file][line - 1 : line]).decode(errors="replace")

    def names_at(self, file: SourceFile, line: int, offset: int) -> list[tuple[str, Span]]:
        """The name that holds or ends at the offset. A leading `#` is part of a name in some languages only."""
        for match in _NAME.finditer(self.text(file, line)):
            if match.start() <= offset <= match.end():
                names = dict.fromkeys((match[0], match[0].removeprefix("#")))
                return [(name, Span(match.end() - len(name), match.end())) for name in names]
        return []

    def of_definition(self, symbol: Symbol) -> Span:
        if not symbol.index:
            return Span(0, 0)
        text = self.text(symbol.file, symbol.outline(NAME_LINE))
        spans = _occurrences(text, symbol.name) or [_whole(text)]
        # In `Cart Cart(int n)` or `func (c Total) Total()`, the parameters follow the name.
        is_callable = symbol.kind in ("function", "method")
        return next((span for span in spans if is_callable and text.startswith(("(", "<", "["), span.end)), spans[0])

    def of_use(self, link: Link, line: int) -> list[Span]:
        """The occurrences of the name that fit the use best, or the whole line if the name is only implied."""
        if (key := (link.file, link.name, link.position, line)) not in self._uses:
            self._uses[key] = self._best_fits(link, line)
        return self._uses[key]

    def _best_fits(self, link: Link, line: int) -> list[Span]:
        text, name = self.text(link.file, line), link.name
        spans = _occurrences(text, name)
        if len(spans) <= 1:
            return spans or [_whole(text)]
        defined = {self.of_definition(each) for each in link.file.named(name) if each.outline(NAME_LINE) == line}
        expression, misfits = link.expression, {}
        for span, previous in zip(spans, [Span(0, 0), *spans], strict=False):
            before = text[max(0, span.start - _CONTEXT) : span.start]
            near = before[-(span.start - previous.end) :]
            is_qualified = before.rstrip().endswith((".", "::")) and not before.endswith("...")
            misfits[span] = (
                span in defined,
                isinstance(expression, Name) and is_qualified,
                text.startswith("(", span.end) != (link.kind == "calls"),
                any(before.count(quote) % 2 for quote in "\"'"),
                isinstance(expression, Member) and not is_qualified,
                isinstance(expression, Member) and not _occurrences(near, _last_name(expression.base)),
            )
        best = min(misfits.values())
        return [span for span in spans if misfits[span] == best]

    def record(self, symbol: Symbol) -> Answer:
        return symbol.record() | self.of_definition(symbol).fields(symbol.outline(NAME_LINE) if symbol.index else 1)


def _occurrences(text: str, name: str) -> list[Span]:
    found = re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) if name else ()
    return [Span(*match.span()) for match in found]


def _whole(text: str) -> Span:
    end = len(text.rstrip())
    return Span(end - len(text.strip()), end)


def _last_name(expression: Expr) -> str:
    match expression:
        case Name(name=name) | Member(name=name):
            return name
        case Call(callee=inner) | InstanceOf(type=inner) | Index(base=inner):
            return _last_name(inner)
    return ""
