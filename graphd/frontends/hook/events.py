"""What the hook does for an event: record a session's start, or brief on each root that the session works in."""

import os
import select
import time
from datetime import UTC, datetime
from pathlib import Path

from graphd.client import Client
from graphd.frontends.hook.briefings import brief, in_background
from graphd.frontends.hook.dialects import Event
from graphd.frontends.hook.ledger import Ledger
from graphd.frontends.hook.memory import session_memory
from graphd.frontends.hook.places import root_holding, root_of_cwd
from graphd.render.briefing import join_briefings

MAX_ROOTS = 3
_CLOCK_TICK_NS = 10_000_000  # file times come from a clock that may be this far behind


def respond(event: Event, explicit_root: str | None, deadline: float) -> str:
    """The briefing for `event`, or nothing."""
    memory = session_memory(event.session)
    session = memory.read()
    began_in = Path(session.began_in) if session.began_in and event.moment != "start" else None
    here = root_of_cwd(event.cwd, explicit_root, began_in)
    if here is None:
        return ""
    if event.moment == "start":
        with memory.edit() as session:
            session.started_ns, session.began_in, session.roots = time.time_ns() - _CLOCK_TICK_NS, str(here), {}
        _record_start(Ledger(here, event, session.started_ns), deadline)
        return ""

    written = _written_by_root(event, here)
    earlier = [Path(root) for root in session.roots.get(event.agent, ()) if os.path.isdir(root)]
    if written and earlier[: len(written)] != list(written):
        with memory.edit() as session:
            session.roots[event.agent] = [str(root) for root in dict.fromkeys([*written, *earlier])][:MAX_ROOTS]
    roots = list(written) if event.moment == "tool" and event.files else list(dict.fromkeys([here, *written, *earlier]))
    briefings = {
        root: brief(Ledger(root, event, session.started_ns), written.get(root, []), deadline) for root in roots
    }
    return join_briefings({"" if root == here else str(root): text for root, text in briefings.items() if text})


def _written_by_root(event: Event, here: Path) -> dict[Path, list[str]]:
    written: dict[Path, list[str]] = {}
    for name in event.files:
        file = Path(os.path.realpath(os.path.join(event.cwd, name)))
        if (root := root_holding(file, here)) and root != file:
            written.setdefault(root, []).append(file.relative_to(root).as_posix())
    return written


def survey(ledger: Ledger) -> None:
    """Starts the daemon if need be. Git lists the changed files, so the answer need not wait for the index."""
    with Client(ledger.root) as client:
        answer = client.call("detect_changes", dependents=False, wait_deadline=datetime.now(UTC).isoformat())
    ledger.note_diff(answer["changed_files"])


def _record_start(ledger: Ledger, deadline: float) -> None:
    """A child does the work, and the hook waits for it while it has time."""
    finished, running = os.pipe()
    in_background(lambda: survey(ledger))
    os.close(running)
    select.select([finished], [], [], max(0.0, deadline - time.monotonic()))
