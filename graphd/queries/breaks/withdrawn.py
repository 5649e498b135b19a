"""What outsiders could reach before a diff, and no longer can."""

from collections.abc import Collection, Iterator

from graphd.facts.definitions import ENTRY, LOCAL, PRIVATE
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.versions import Versions
from graphd.queries.diff_symbols import DiffSymbols
from graphd.queries.exposure import Exposure, exposure_of, signs_of

_DECIDE_EXPOSURE = ENTRY | LOCAL | PRIVATE


def withdrawn_by(versions: Versions, changed: DiffSymbols, used_ids: Collection[str]) -> list[Exposure]:
    """`used_ids` are the deleted symbols that have dependents. One that was moved or renamed is not sure to be lost."""
    found = []
    for symbol in dict.fromkeys([*(gone.owner for gone in changed.gone), *_shut_in(versions.now, changed)]):
        versions.now.checkpoint()
        older = versions.in_older_graph(symbol)
        if older is None or older.id != symbol.id:  # a staged addition that is no longer on disk
            continue
        signs = (sign for sign in signs_of(versions.before, older) if sign.is_sure or symbol.id not in used_ids)
        if (sign := next(signs, None)) is not None:
            found.append(sign)
    added = [change.symbol for change in changed.changes if change.change == "added"] if found else []
    successors = [sign for symbol in added if (sign := exposure_of(versions.now, versions.later(symbol) or symbol))]
    moved = {(sign.how, sign.symbol.dotted_name) for sign in successors}
    # A framework does not mind what a route's function is called.
    renamed = {(sign.how, sign.symbol.path) for sign in successors if sign.symbol.flags & ENTRY}

    def may_live_on(sign: Exposure) -> bool:
        return (sign.how, sign.symbol.dotted_name) in moved or (sign.how, sign.symbol.path) in renamed

    return [sign._replace(is_sure=False) if may_live_on(sign) else sign for sign in found]


def _shut_in(graph: Graph, changed: DiffSymbols) -> Iterator[Symbol]:
    """The older versions of the symbols that have lost a decorator or an `export`, and their exposure with it."""
    present = {symbol.id: symbol for symbol in changed.present}
    for before, _ in changed.sides:
        for older in before.named_symbols() if before is not None else ():
            now = present.get(older.id)
            if now is not None and (now.flags ^ older.flags) & _DECIDE_EXPOSURE and exposure_of(graph, now) is None:
                yield older
