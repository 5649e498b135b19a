"""The steps around every query: flush, take its diff, wait for its files, and report paths that do not exist."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import anyio.to_thread

from graphd.daemon.barrier import Barrier, Question, doubted
from graphd.daemon.diffs import Diff, not_on_disk
from graphd.daemon.overlaid_diff import OLDER_SIDES, Amendment, OverlaidDiff
from graphd.daemon.overlays import Overlays
from graphd.daemon.state import Session
from graphd.freshness.scope import Lag
from graphd.graph import Graph
from graphd.protocol.declarations import Arguments, Kind, Query
from graphd.protocol.records import QueryAnswer
from graphd.queries.binding import BoundQuery


async def answer_query(bound: BoundQuery[Any], session: Session, given: Arguments) -> QueryAnswer:
    query = bound.query
    overlays = session.overlays  # the backlog and the diff must agree on them, and a later request may add the first
    sure_to_read = {text.partition("::")[0] for text in (*_values(query, given, "ids"), *_values(query, given, "id"))}
    sure_to_read.update(_values(query, given, "file"))
    if not given["follow_up"]:
        session.last_round = session.last_diff = None
        session.daemon.indexer.expect_edits([*sure_to_read, *_values(query, given, "paths")])
    barrier = Barrier(
        session.backlog(), session.graph, given["wait_deadline"], given["require_fresh"], session.last_round
    )
    session.last_round = barrier.round
    await barrier.flush()

    diff, absent = None, set()
    if bound.reads_diff(given):
        diff = await _take_diff(session, overlays, given, barrier)
        absent = diff.absent
        sure_to_read.update(change.path for change in diff.changes if change.on_disk)
    elif paths := list(_values(query, given, "paths")):
        absent = await anyio.to_thread.run_sync(not_on_disk, session.daemon.locations.root, paths)

    def ask(graph: Graph, lags: list[Lag]) -> QueryAnswer:
        answer = bound.ask(graph, given, None if diff is None else diff.files(), lags)
        return _with_missing_paths(graph, answer, absent)

    question = Question(
        ask,
        reach="repository" if query.reads_everything else "relations",
        reads_lags=bound.reads_lags(given),
        failures={} if diff is None else diff.failures,
        paths=sorted(sure_to_read),
    )
    return await barrier.answer(question)


def _values(query: Query[Any], given: Arguments, kind: Kind) -> Iterator[str]:
    """All that was given for the parameters of one kind."""
    for parameter in query.parameters:
        value = given[parameter.name]
        if parameter.kind == kind and value is not None:
            yield from [value] if isinstance(value, str) else value


async def _take_diff(
    session: Session, overlays: Overlays | None, given: Arguments, barrier: Barrier
) -> Diff | OverlaidDiff:
    base_ref, paths = given["base_ref"], given["paths"]
    scope = given["scope"] or ("compare" if base_ref else "all")
    take = partial(session.daemon.diffs.take, scope, base_ref, paths, barrier.epoch)
    if overlays is not None and scope in OLDER_SIDES:
        amendment = Amendment(session.daemon.locations.root, overlays, scope, paths)
        return OverlaidDiff(await take(amendment), overlays, amendment)
    chosen_by = (barrier.round, scope, base_ref, paths)
    if given["follow_up"] and session.last_diff is not None and session.last_diff[0] == chosen_by:
        return session.last_diff[1]
    diff = await take()
    session.last_diff = chosen_by, diff
    return diff


def _with_missing_paths(graph: Graph, answer: QueryAnswer, absent: Collection[str]) -> QueryAnswer:
    """A mistyped path must not pass for one with nothing to report. A file that is only an overlay does exist."""
    missing = sorted(path for path in absent if not (graph.exists(path) or graph.is_directory(path)))
    if not missing:
        return answer
    return doubted(answer, "UNKNOWN", "a path that was asked for does not exist") | {"missing_paths": missing}
