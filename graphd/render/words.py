"""Phrases that every format and front end shares."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, cast

from graphd.protocol.records import is_package_id

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import (
        Affected,
        BrokenUse,
        ChangedSymbol,
        ChangeSummary,
        MentionSite,
        TestSelection,
    )
    from graphd.protocol.records import QueryAnswer, SymbolRecord, Use

_FEW = 3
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
    if is_package_id(symbol_id):
        return symbol_id
    return symbol_id.partition("::")[2] or "(top level)"


def short_name(symbol_id: str) -> str:
    """The dotted name, or the path for a file's own id."""
    return symbol_id.partition("::")[2] or symbol_id


def place(record: Use | SymbolRecord | MentionSite) -> str:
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


def told_changes(answer: ChangeSummary) -> tuple[list[ChangedSymbol], int]:
    """The changed symbols that no other change implies, and how many there are in all."""
    total = answer["changed_symbol_count"] - answer["implied_symbol_count"]
    told = answer["changed_symbols"][:total]
    moves = {symbol["id"]: symbol["previous_id"] for symbol in told if "previous_id" in symbol}
    return [_as_edited(symbol) if _came_along(symbol, moves) else symbol for symbol in told], total


def _came_along(symbol: ChangedSymbol, moves: Mapping[str, str]) -> bool:
    """Whether it has its new id from a class or a file that has moved. `moves` has the old id for each new one."""
    symbol_id = symbol["id"]
    owners = (symbol_id[:end] for end, character in enumerate(symbol_id) if character in ".:")
    return any(
        moves[owner] + symbol_id[len(owner) :] == symbol.get("previous_id") for owner in owners if owner in moves
    )


def _as_edited(symbol: ChangedSymbol) -> ChangedSymbol:
    edited = symbol.copy()
    del edited["previous_id"]
    edited["change"] = "modified"
    return edited


def change_of(symbol: ChangedSymbol, quote: Callable[[str], str] = str) -> str:
    """What happened to a changed symbol."""
    if (previous_id := symbol.get("previous_id")) is None:
        return "new signature" if symbol["change"] == "modified" and symbol["signature_changed"] else symbol["change"]
    previous_path = previous_id.partition("::")[0]
    if previous_path == symbol["file_path"]:
        return f"renamed from {quote(dotted_name(previous_id))}"
    return (
        f"moved from {quote(previous_path if dotted_name(previous_id) == dotted_name(symbol['id']) else previous_id)}"
    )


def has_new_header(symbol: ChangedSymbol) -> bool:
    """Whether its declaration is worth showing: it reads otherwise than it did, and not only for its name."""
    before, now = symbol["previous_signature"], symbol["signature"]
    if previous_id := symbol.get("previous_id"):
        before = before.replace(dotted_name(previous_id).rpartition(".")[2], symbol["name"], 1)
    return bool(before and now) and now not in (before, symbol["previous_signature"])


def by_detail(uses: Sequence[BrokenUse]) -> dict[str, list[BrokenUse]]:
    """So that what is wrong with many uses is said once, and a line is quoted once for it."""
    groups: dict[str, dict[str, BrokenUse]] = {}
    for use in uses:
        groups.setdefault(use["detail"], {}).setdefault(place(use), use)
    return {detail: list(by_place.values()) for detail, by_place in groups.items()}


def other_possible_uses(answer: Affected, faults: Sequence[BrokenUse]) -> tuple[list[tuple[str, Use]], int]:
    """Those that are not told as broken or as suspects, each with its name, and how many there are in all."""
    told = set(map(place, faults))
    sites = [(uses["name"], site) for uses in answer["possible"] for site in uses["sites"]]
    others = [(name, site) for name, site in sites if place(site) not in told]
    return others, sum(uses["total"] for uses in answer["possible"]) - len(sites) + len(others)


def exposures(answer: Affected, quote: Callable[[str], str] = str) -> dict[str, str]:
    """A few names for each way of being exposed, so that a package's many exports do not hide its one route."""
    names: dict[str, list[str]] = {}
    for entry in answer["exposed"]:
        names.setdefault(entry["how"], []).append(quote(short_name(entry["id"])))
    return {how: _first_few(exposed) for how, exposed in names.items()}


def _first_few(items: Sequence[str]) -> str:
    return ", ".join(items[:_FEW]) + (", …" if items[_FEW:] else "")


def other_mentions(answer: Affected, suspects: Sequence[BrokenUse] = ()) -> list[MentionSite]:
    """The mentions that are not told as suspects, a line once. Names take turns, so each has its likeliest early."""
    turns = zip_longest(*(group["sites"] for group in answer["mentions"]))
    sites = {place(site): site for turn in turns for site in turn if site is not None}
    told = set(map(place, suspects))
    return [site for where, site in sites.items() if where not in told]


def mention_counts(answer: Affected, quote: Callable[[str], str] = str) -> str:
    """For example `price in 3 files, total in 1 file`."""
    counts = [f"{quote(group['name'])} in {counted(group['file_count'], 'file')}" for group in answer["mentions"]]
    return _first_few(counts)


def first_of(paths: Sequence[str], noun: str = "file") -> str:
    """For example `a.py and 2 other files`."""
    return paths[0] + (f" and {counted(len(paths) - 1, f'other {noun}')}" if paths[1:] else "")


def command_gaps(answer: TestSelection) -> list[str]:
    """A sentence for each reason why listed tests have no command."""
    by_reason: dict[str, list[str]] = {}
    for test in answer.get("without_command", []):
        by_reason.setdefault(test["reason"], []).append(test["id"])
    return [f"no command for {first_of(ids, 'test')}: {reason}" for reason, ids in by_reason.items()]


def missing_paths(answer: QueryAnswer) -> str:
    return f"check the spelling of {first_of(answer['missing_paths'])}, which cannot be found"
