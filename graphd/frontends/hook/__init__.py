"""`graphd hook`: one agent event in, at most one briefing out. It never holds up or fails the agent."""

import contextlib
import json
import os
import select
import time

BUDGET_SECONDS = 0.3
EXIT_SECONDS = 0.025  # of the budget, kept for writing the briefing and leaving


def run_hook(root: str | None = None) -> int:
    # The CPU time used so far stands for the time since the process started, which no portable call gives.
    deadline = time.monotonic() - time.process_time() + BUDGET_SECONDS - EXIT_SECONDS
    try:
        from graphd.frontends.hook.dialects import read_event, reply_to

        payload = _read_payload(deadline)
        if (event := read_event(payload)) is None:
            return 0
        from graphd.frontends.hook.events import respond

        if briefing := respond(event, root, deadline):
            os.write(1, json.dumps(reply_to(payload, event, briefing)).encode() + b"\n")
    except Exception as error:
        with contextlib.suppress(OSError):
            os.write(2, f"graphd: no briefing: {error!a:.200}\n".encode())
    return 0


def _read_payload(deadline: float) -> dict[str, object]:
    """Reads no longer than until `deadline`, in case the agent leaves stdin open."""
    chunks = []
    while select.select([0], [], [], max(0.0, deadline - time.monotonic()))[0] and (chunk := os.read(0, 1 << 20)):
        chunks.append(chunk)
        if time.monotonic() > deadline:
            break
    event = json.loads(b"".join(chunks))
    if not isinstance(event, dict):
        raise ValueError("the event must be a JSON object")
    return event
