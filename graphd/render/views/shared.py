"""Parts that several views draw."""

from graphd.protocol.records import QueryAnswer, SymbolRecord, Unresolved
from graphd.render.sheet import DIM, YELLOW, Sheet, Span, plain_row, symbol_row


def kind_row(symbol: SymbolRecord) -> list[Span]:
    return symbol_row(symbol, symbol["kind"])


def draw_nothing_found(sheet: Sheet, answer: QueryAnswer, sentence: str) -> None:
    """After a mistyped path, the sentence would reassure for no reason."""
    if "missing_paths" not in answer:
        sheet.line(sentence)


def draw_unresolved(sheet: Sheet, unresolved: list[Unresolved]) -> None:
    shown = unresolved[: sheet.side_rows]
    for miss in shown:
        candidates = miss["candidates"]
        advice = "name one of these:" if candidates else "look for it with `graphd find`"
        why = f": {miss['reason']}" if "reason" in miss else f" is not the id or the name of one symbol; {advice}"
        sheet.heading(f"unresolved: {miss['id']}{why}", YELLOW)
        sheet.listing(candidates, plain_row, len(candidates), sheet.side_rows)
    if len(unresolved) > len(shown):
        sheet.line((f"… {len(unresolved) - len(shown):,} more unresolved ids not shown", DIM))
