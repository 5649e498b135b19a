"""What each hook event asks the daemon, and which briefing the answer earns."""

from __future__ import annotations

import contextlib
import os
import time
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from graphd.client import connect
from graphd.client.connection import Connection
from graphd.frontends.hook.session import Session
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import DEFAULT_DEPTH
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root, git_top_level, relative_to_root
from graphd.render.briefing import render_briefing, render_stall

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import Changes

WAIT_SECONDS = 0.15  # for files that are still being indexed
REPLY_SECONDS = 0.03  # between the end of that wait and the deadline
LINGER_SECONDS = 5.0
HUB_DEPENDENTS = 100  # with more direct dependents than this, a deeper walk adds nothing that fits in a briefing
READING_TOOLS = ("Read",)  # has a file_path too, should a hook be set up for every tool


def respond(event: dict[str, Any], explicit_root: str | None, deadline: float) -> str:
    """The briefing for `event`, or nothing."""
    name = event.get("hook_event_name")
    if name not in ("PostToolUse", "Stop") or event.get("stop_hook_active"):
        return ""
    cwd = event.get("cwd") or "."
    root = find_root(explicit_root, cwd)
    if not git_top_level(root):
        return ""
    locations = Locations(root)
    session = Session(locations, str(event.get("session_id")))

    params: dict[str, Any] = {"dead_code": True}
    if name == "PostToolUse":
        written = (event.get("tool_input") or {}).get("file_path")
        path = written and event.get("tool_name") not in READING_TOOLS and relative_to_root(written, root, cwd)
        if not path:
            return ""
        session.written.add(path)
        params = {"paths": [path]}

    answers = _ask(locations, params, deadline)
    if answers:
        briefings = [render_briefing(answer) for answer in answers]
    else:
        briefings = [render_stall(session.written.entries() or params.get("paths", []))]
    # The depth that was reached in time varies, so a fresh briefing is news only if the changed symbols differ.
    compared = briefings[0] if answers and answers[-1]["complete"] else briefings[-1]
    if name == "Stop" and compared and not session.is_news(compared):
        return ""
    return briefings[-1]


def _ask(locations: Locations, params: dict[str, Any], deadline: float) -> list[Changes]:
    """Asks for the changed symbols, then their direct dependents, then a deeper walk, until time runs out."""

    def remaining() -> float:
        return max(deadline - time.monotonic(), 0.001)

    answers: list[Changes] = []
    try:
        with contextlib.closing(connect(locations, start=False, timeout=remaining())) as connection:
            wait = timedelta(seconds=min(WAIT_SECONDS, remaining() - REPLY_SECONDS))
            params = {**params, "wait_deadline": (datetime.now(UTC) + wait).isoformat()}
            try:
                for step in ({"dependents": False, "dead_code": False}, {"depth": 1}, {"depth": DEFAULT_DEPTH}):
                    answer = connection.call("detect_changes", {**params, **step}, remaining())
                    if answer["complete"] or len(answers) < 2:
                        answers.append(answer)
                    if not (answer["complete"] and answer["changed_files"]):
                        break
                    if not 0 < answer.get("total_affected", 1) <= HUB_DEPENDENTS:
                        break
            except TimeoutError:
                _let_the_query_finish(connection)
                raise
    except GraphdError as error:
        if error.code == "unavailable":
            from graphd.client.lifecycle import start_in_background

            with contextlib.suppress(OSError):
                start_in_background(locations.root)
    except OSError:
        pass  # too slow, or gone
    return answers


def _let_the_query_finish(connection: Connection) -> None:
    """The daemon drops a query whose client leaves. A child keeps the connection open, so the work is not lost."""
    if os.fork() == 0:
        try:
            os.closerange(0, 3)
            connection.listen(LINGER_SECONDS)
        finally:
            os._exit(0)
