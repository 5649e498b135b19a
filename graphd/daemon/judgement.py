"""Which open receipts may change the answer of a run that has just ended."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from graphd.daemon.backlog import OpenReceipts
from graphd.freshness.receipts import Receipt
from graphd.freshness.scope import Footprint, Lag, clues_in, in_scope, worth_waiting_for
from graphd.graph import LiveGraph
from graphd.graph.run import Run

_Result = TypeVar("_Result")


class Judgement(NamedTuple):
    footprint: Footprint
    """What the run read. It may be partial: only what was needed to judge these receipts."""
    blocking: list[Receipt]
    """The receipts that may change the answer. If there are none, it is complete."""
    needed: list[Receipt]
    """Those among them that are scanned, and are to be waited for before the next run."""


def judge(run: Run[_Result], receipts: OpenReceipts, up_to_round: int, told: list[Receipt] | None = None) -> Judgement:
    """`told` are the receipts that were handed to a query that reads its lags. They are judged in place of the rest."""
    footprint = run.footprint() if receipts.has_filed else None
    clues = None if footprint is None else clues_in(footprint, run.graph.holds_below)
    suspects = receipts.lagging(up_to_round, clues) if told is None else told
    scanned = {receipt.path: receipt for receipt in suspects if receipt.names is not None}
    if not scanned:
        return Judgement(footprint or Footprint(), suspects, [])
    footprint = footprint or run.footprint([receipt.path for receipt in suspects])
    lags = [lag for lag in lags_of(run.graph, scanned.values()) if in_scope(footprint, lag)]
    blocking = [receipt for receipt in suspects if receipt.names is None] + [scanned[lag.path] for lag in lags]
    pending = (lag for lag in lags if scanned[lag.path].failure is None)
    return Judgement(footprint, blocking, [scanned[lag.path] for lag in worth_waiting_for(footprint, pending)])


def lags_of(graph: LiveGraph, receipts: Iterable[Receipt]) -> list[Lag]:
    return graph.lags([(receipt.path, receipt.names, receipt.exists) for receipt in receipts])
