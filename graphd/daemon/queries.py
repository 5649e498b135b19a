"""The methods that read the graph. Each says what to ask it; the barrier sees to freshness."""

from collections.abc import Callable, Collection
from functools import partial

import anyio.to_thread

from graphd.daemon import params
from graphd.daemon.barrier import Barrier, Question
from graphd.daemon.diffs import Diff, not_on_disk
from graphd.daemon.overlaid_diff import OLDER_SIDES, Amendment, OverlaidDiff
from graphd.daemon.state import Session
from graphd.freshness.scope import Lag
from graphd.graph import Graph
from graphd.protocol.errors import GraphdError
from graphd.protocol.messages import Answer
from graphd.queries import counts, position, sites
from graphd.queries.changes import affected_tests as select_tests
from graphd.queries.changes import detect
from graphd.queries.dead_code import dead_code as find_dead_code
from graphd.queries.export import export_graph as export
from graphd.queries.find import find_symbols as find
from graphd.queries.impact import explain
from graphd.queries.page import Page
from graphd.render import parameters_for


async def flushed(session: Session, given: params.Query) -> Barrier:
    barrier = Barrier(session.backlog(), session.graph, given.wait_deadline, given.require_fresh)
    await barrier.flush()
    return barrier


async def explain_change_impact(session: Session, given: params.Impact) -> Answer:
    return await _about_ids(session, given, lambda graph, ids: explain(graph, ids, _page(given)))


async def references(session: Session, given: params.Sites) -> Answer:
    page = Page(limit=given.limit, offset=given.offset)
    return await _about_ids(session, given, lambda graph, ids: sites.references(graph, ids, page))


async def dependencies(session: Session, given: params.Sites) -> Answer:
    page = Page(limit=given.limit, offset=given.offset)
    return await _about_ids(session, given, lambda graph, ids: sites.dependencies(graph, ids, page))


async def count_impact(session: Session, given: params.Counts) -> Answer:
    return await _about_ids(session, given, lambda graph, ids: counts.count_impact(graph, ids, given.depth))


async def symbol_at(session: Session, given: params.Position) -> Answer:
    return await _about_file(session, given, partial(position.symbol_at, line=given.line, column=given.column))


async def file_symbols(session: Session, given: params.File) -> Answer:
    return await _about_file(session, given, position.file_symbols)


async def detect_changes(session: Session, given: params.Changes) -> Answer:
    if not given.dependents and (given.format != "json" or given.tests or given.dead_code):
        raise GraphdError("bad_request", "`dependents: false` needs the format json, and no `tests` or `dead_code`")
    barrier, diff = await _flushed_diff(session, given)
    with_tests = given.tests or "tests" in parameters_for("detect_changes", given.format)

    def ask(graph: Graph, lags: list[Lag]) -> Answer:
        answer = detect(graph, diff.files(), _page(given), given.dead_code, lags, with_tests, given.dependents)
        return _with_missing_paths(graph, answer, diff.absent)

    on_disk = [change.path for change in diff.changes if change.on_disk]
    return await barrier.answer(Question(ask, reads_lags=given.dead_code, failures=diff.failures, paths=on_disk))


async def affected_tests(session: Session, given: params.Tests) -> Answer:
    if given.ids is None:
        barrier, diff = await _flushed_diff(session, given)

        def ask(graph: Graph, _: list[Lag]) -> Answer:
            return _with_missing_paths(graph, select_tests(graph, None, diff.files(), given.limit), diff.absent)

        return await barrier.answer(Question(ask, failures=diff.failures))
    if given.base_ref or given.paths or given.scope not in (None, "all"):
        raise GraphdError("bad_request", "give either `ids` or a diff (`scope`, `base_ref`, `paths`), not both")
    ids = params.split_ids(given.ids, session.daemon.locations.root)
    barrier = await flushed(session, given)
    return await barrier.answer(Question(lambda graph, _: select_tests(graph, ids, None, given.limit)))


async def find_symbols(session: Session, given: params.Find) -> Answer:
    barrier = await flushed(session, given)
    return await barrier.answer(Question(lambda graph, _: find(graph, given.query, given.limit), "repository"))


async def dead_code(session: Session, given: params.DeadCode) -> Answer:
    root = session.daemon.locations.root
    paths = params.inside_root(given.paths, root)
    barrier = await flushed(session, given)
    absent = await anyio.to_thread.run_sync(not_on_disk, root, paths) if paths else set()

    def ask(graph: Graph, lags: list[Lag]) -> Answer:
        return _with_missing_paths(graph, find_dead_code(graph, paths, given.limit, lags), absent)

    return await barrier.answer(Question(ask, "repository", reads_lags=True))


async def export_graph(session: Session, given: params.Query) -> Answer:
    barrier = await flushed(session, given)
    return await barrier.answer(Question(lambda graph, _: export(graph), "repository"))


async def _about_ids(
    session: Session, given: params.Impact | params.Sites | params.Counts, ask: Callable[[Graph, list[str]], Answer]
) -> Answer:
    ids = params.split_ids(given.ids, session.daemon.locations.root)
    barrier = await flushed(session, given)
    spelled = {each.partition("::")[0] for each in ids}
    return await barrier.answer(Question(lambda graph, _: ask(graph, ids), paths=spelled))


async def _about_file(session: Session, given: params.File, ask: Callable[[Graph, str], Answer]) -> Answer:
    path = params.file_in_root(given.path, session.daemon.locations.root)
    barrier = await flushed(session, given)
    return await barrier.answer(Question(lambda graph, _: ask(graph, path), paths=[path]))


async def _flushed_diff(session: Session, given: params.Changes | params.Tests) -> tuple[Barrier, Diff | OverlaidDiff]:
    root, diffs = session.daemon.locations.root, session.daemon.diffs
    paths = params.inside_root(given.paths, root)
    scope = given.scope or ("compare" if given.base_ref else "all")
    overlays = session.overlays
    barrier = await flushed(session, given)
    take = partial(diffs.take, scope, given.base_ref, paths, barrier.epoch)
    if overlays is None or scope not in OLDER_SIDES:
        return barrier, await take()
    amendment = Amendment(root, overlays, scope, paths)
    return barrier, OverlaidDiff(await take(amendment), overlays, amendment)


def _with_missing_paths(graph: Graph, answer: Answer, absent: Collection[str]) -> Answer:
    """A mistyped path must not pass for one with nothing to report. An overlay is in the graph alone."""
    missing = sorted(path for path in absent if not (graph.exists(path) or graph.is_directory(path)))
    if missing and answer.get("risk") == "NONE":
        answer = answer | {"risk": "UNKNOWN", "risk_reason": "a path that was asked for does not exist"}
    return answer | {"missing_paths": missing} if missing else answer


def _page(given: params.Walk) -> Page:
    return Page(depth=given.depth, limit=given.limit, offset=given.offset, summary_only=given.summary_only)
