"""The `text` format: the label, and then the view that the method declares, with as many rows as fit."""

from collections.abc import Mapping, Sized
from typing import Any

from graphd.protocol.declarations import AnswerT, Method, load
from graphd.protocol.limits import DEFAULT_LIMIT, MAX_TEXT_CHARACTERS
from graphd.protocol.records import QueryAnswer
from graphd.render.sheet import DIM, RED, YELLOW, Sheet, path_row
from graphd.render.words import MISSING_PATHS, label_of, relations_line

ROW_STEPS = (DEFAULT_LIMIT, 40, 30, 20, 10, 5, 2, 1)


def render_text(method: Method[AnswerT], answer: AnswerT, colour: bool) -> str:
    draw = load(method.text) if method.text else _draw_fields

    def write(rows: int | None, colour: bool) -> str:
        sheet = Sheet(rows, colour)
        if label := label_of(answer):
            _draw_label(sheet, label)
            sheet.section(MISSING_PATHS, label.get("missing_paths", []), path_row, style=YELLOW)
        draw(sheet, answer)
        return str(sheet)

    if _limit_was_raised(method, answer):
        return write(None, colour)
    most_that_fit = next((rows for rows in ROW_STEPS if len(write(rows, colour=False)) < MAX_TEXT_CHARACTERS), 1)
    return write(most_that_fit, colour)


def _limit_was_raised(method: Method[Any], answer: Mapping[str, Any]) -> bool:
    """Whoever asked for longer lists than the default is shown all that came back."""
    lists: list[Sized] = [answer[name] for name in method.paged]
    lists += answer.get("by_depth", {}).values()
    lists += [group["sites"] for name in ("possible", "mentions") for group in answer.get(name, ())]
    return any(len(entries) > DEFAULT_LIMIT for entries in lists)


def _draw_label(sheet: Sheet, answer: QueryAnswer) -> None:
    if answer["complete"]:
        sheet.line((relations_line(answer), DIM))
        return
    sheet.line((relations_line(answer), RED if answer["graph_freshness"] == "failed" else YELLOW))
    sheet.line("This answer may miss changes in:")
    sheet.listing(answer["pending_files"], path_row, answer["pending_file_count"], sheet.side_rows)
    sheet.line(answer.get("recovery_hint") or "Ask again in a moment, or require a fresh answer.")


def _draw_fields(sheet: Sheet, answer: Mapping[str, object]) -> None:
    for name, value in answer.items():
        sheet.line(f"{name}: {value}")
