"""Phrases that every format and front end shares."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import Affected, BrokenUse, ChangedSymbol
    from graphd.protocol.records import QueryAnswer, SymbolRecord, Use

_BREAKAGES = {
    "deleted": "which was deleted",
    "signature": "whose signature changed",
    "hidden": "which it can no longer see",
    "unimplemented": "which it lacks",
}
MISSING_PATHS = "paths that do not exist, so check their spelling"


def label_of(answer: Mapping[str, object]) -> QueryAnswer | None:
    """None unless it is the answer of a query."""
    return cast("QueryAnswer", answer) if "complete" in answer else None


def freshness(answer: QueryAnswer) -> str:
    """For example `pending (2 files)`. Programs match this, so the word is `files` even for one."""
    state = "fresh" if answer["complete"] else answer["graph_freshness"]
    return f"{state} ({answer.get('pending_file_count', 0)} files)"


def relations_line(answer: QueryAnswer) -> str:
    return f"relations: {freshness(answer)}"


def printable(text: str) -> str:
    """`text` on one line, with control and invisible characters spelled out as Python would."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def as_unicode(text: str) -> str:
    """Spells out the lone surrogates that stand for a file name's undecodable bytes, which UTF-8 cannot carry."""
    return text.encode(errors="backslashreplace").decode()


def clip(text: str, width: int) -> str:
    """Cuts the middle out, since both ends of a path or an id matter."""
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}…{text[-half:]}"


def dotted_name(symbol_id: str) -> str:
    """`Cart.total` of `cart.py::Cart.total`; a file's own id has no name."""
    return symbol_id.partition("::")[2] or "(top level)"


def short_name(symbol_id: str) -> str:
    """The dotted name, or the path for a file's own id."""
    return symbol_id.partition("::")[2] or symbol_id


def place(record: Use | SymbolRecord) -> str:
    """`path:line` of a use, or else of a definition."""
    return f"{record['file_path']}:{record.get('line') or record.get('start_line')}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def affected_summary(answer: Affected) -> str:
    """For example `3 symbols (1 direct, 2 at depth 2)`."""
    tiers = [
        f"{count:,} direct" if depth == "1" else f"{count:,} at depth {depth}"
        for depth, count in answer["by_depth_counts"].items()
        if count
    ]
    return counted(answer["total_affected"], "symbol") + (f" ({', '.join(tiers)})" if tiers else "")


def change_of(symbol: ChangedSymbol) -> str:
    """What happened to a changed symbol."""
    return "new signature" if symbol["change"] == "modified" and symbol["signature_changed"] else symbol["change"]


def breakage(use: BrokenUse, quote: Callable[[str], str] = str) -> str:
    """Why an entry of `broken` is broken."""
    return f"uses {quote(short_name(use['target']))}, {_BREAKAGES[use['reason']]}"


def first_of(paths: Sequence[str]) -> str:
    """For example `a.py and 2 other files`."""
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")


def missing_paths(answer: QueryAnswer) -> str:
    return f"check the spelling of {first_of(answer['missing_paths'])}, which cannot be found"
