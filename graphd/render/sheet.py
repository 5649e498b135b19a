"""The page that `text` is written on. It escapes, colours and cuts, so that the views need not."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from graphd.protocol.records import SymbolRecord, Use
from graphd.render.words import clip, dotted_name, place, printable

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
SIDE_ROWS = 10
MAX_SPAN_CHARACTERS = 400

Span = str | tuple[str, str]  # text, or text and its style
_Item = TypeVar("_Item")


class Sheet:
    """`rows` bounds a main list and `side_rows` any other; None shows all that the answer holds."""

    def __init__(self, rows: int | None, colour: bool) -> None:
        self.rows = rows
        self.side_rows = None if rows is None else min(rows, SIDE_ROWS)
        self._colour = colour
        self._lines: list[str] = []

    def line(self, *spans: Span) -> None:
        self._lines.append("".join(map(self._paint, spans)))

    def heading(self, title: str, style: str = BOLD) -> None:
        self.line()
        self.line((title, style))

    def section(
        self,
        title: str,
        items: Sequence[_Item],
        row: Callable[[_Item], Sequence[Span]],
        *,
        total: int | None = None,
        most: int | None = SIDE_ROWS,
        style: str = BOLD,
    ) -> None:
        """A list under a heading with its true count; none if that is 0. `most` is None for a main list."""
        total = len(items) if total is None else total
        if total:
            self.heading(f"{title} ({total:,}):", style)
            shown = None if self.rows is None else min(self.rows, most or self.rows)
            self.listing(items, row, total, shown)

    def listing(
        self, items: Sequence[_Item], row: Callable[[_Item], Sequence[Span]], total: int, most: int | None
    ) -> None:
        shown = items[:most]
        for item in shown:
            self.line("  ", *row(item))
        self.left_out(total - len(shown))

    def left_out(self, count: int) -> None:
        if count > 0:
            self.line((f"  … {count:,} more not shown", DIM))

    def __str__(self) -> str:
        return "\n".join(self._lines) + "\n"

    def _paint(self, span: Span) -> str:
        text, style = (span, "") if isinstance(span, str) else span
        text = printable(text)
        if self.rows:
            text = clip(text, MAX_SPAN_CHARACTERS)
        return f"\x1b[{style}m{text}\x1b[0m" if style and text and self._colour else text


def plain_row(text: str) -> list[Span]:
    return [text]


def path_row(path: str) -> list[Span]:
    return [(path, CYAN)]


def symbol_row(record: Use | SymbolRecord, note: str = "") -> list[Span]:
    """`path:line name`, which terminals and editors turn into a link."""
    return [(place(record), CYAN), " ", dotted_name(record["id"]), (note and f"  {note}", DIM)]
