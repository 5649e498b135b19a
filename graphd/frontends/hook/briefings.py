"""The briefing that one root earns. One that is not ready in time stays owed, and a later hook delivers it."""

import contextlib
import os
import time
from collections.abc import Callable

from graphd.frontends.hook.inquiry import Inquiry
from graphd.frontends.hook.ledger import Ledger
from graphd.frontends.hook.memory import Visit
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import digest
from graphd.render.briefing import render_briefing, render_late, render_stall

WAIT_SECONDS = 0.15  # for files that are still being indexed
LINGER_SECONDS = 5.0


def brief(ledger: Ledger, written: list[str], deadline: float) -> str:
    """`written` are the files that the event names in this root."""
    is_edit = ledger.event.moment == "tool" and bool(written)
    visit = ledger.note_written(written)
    reads_whole_diff = not is_edit or visit.owes_a_look
    inquiry = Inquiry(ledger, list(dict.fromkeys([*visit.owed, *written])) if is_edit else [], reads_whole_diff)
    is_too_slow = False
    try:
        inquiry.run(deadline, WAIT_SECONDS)
    except TimeoutError:
        is_too_slow = True
    except GraphdError as error:
        if error.code == "unavailable":
            _start_daemon(ledger)
    except OSError:
        pass  # it has gone

    with ledger.edit() as visit:
        visit.owes_a_look = reads_whole_diff and not inquiry.has_looked
        if inquiry.has_looked and ledger.event.moment == "tool":
            for path in inquiry.covers.keys() - visit.written.keys():
                visit.noticed[path] = sorted({*visit.noticed.get(path, ()), ledger.event.agent})
        if ledger.event.moment == "subagent_stop" and not _is_worth_a_subagents_turn(ledger, inquiry, visit):
            return ""
        briefing = _settle(ledger, inquiry, visit) if inquiry.is_settled else _defer(ledger, inquiry, visit, is_edit)
    if is_too_slow:
        in_background(lambda: _finish_late(ledger, inquiry))
    return briefing


def _start_daemon(ledger: Ledger) -> None:
    from graphd.client.lifecycle import start_in_background

    with contextlib.suppress(OSError):
        start_in_background(ledger.root)


def in_background(work: Callable[[], object]) -> None:
    """In a child that outlives the hook, and that the host neither waits for nor ends with the hook's group."""
    with contextlib.suppress(OSError):
        if os.fork() == 0:
            try:
                os.setsid()
                nowhere = os.open(os.devnull, os.O_RDWR)
                for standard in range(3):
                    os.dup2(nowhere, standard)
                work()
            finally:
                os._exit(0)


def _is_worth_a_subagents_turn(ledger: Ledger, inquiry: Inquiry, visit: Visit) -> bool:
    """Its parent sees only its last message, so it is not sent on merely to hear a briefing again."""
    written = (path for path, agents in visit.written.items() if ledger.event.agent in agents)
    paths = inquiry.covers if inquiry.has_looked else written
    is_all_briefed = ledger.are_current({path: visit.briefed.get(path, "") for path in paths})
    return not is_all_briefed or any(answer.get("broken_count") for answer in inquiry.answers)


def _settle(ledger: Ledger, inquiry: Inquiry, visit: Visit) -> str:
    visit.briefed |= inquiry.covers
    is_all_seen = inquiry.has_looked and ledger.event.moment != "subagent_stop"
    visit.owed = [] if is_all_seen else [path for path in visit.owed if path not in inquiry.covers]
    if not visit.owed:
        visit.late_briefing = ""
    if not inquiry.answers:
        return ""
    # The depth that was reached in time varies, so a briefing is news only if the changed symbols differ.
    briefing = render_briefing(inquiry.answers[-1])
    return briefing if _may_say(ledger, visit, "settled", render_briefing(inquiry.answers[0]) or briefing) else ""


def _defer(ledger: Ledger, inquiry: Inquiry, visit: Visit, is_edit: bool) -> str:
    """The daemon lags, was too slow, or is not there."""
    is_stop = ledger.event.moment != "tool"
    unheard_of = [path for path in inquiry.covers if path not in visit.owed]
    visit.owed += unheard_of
    is_lagging = bool(inquiry.answers) and not inquiry.answers[-1]["complete"]
    is_for_others_too = ledger.event.moment == "subagent_stop"  # the late briefing may be about its parent's edits
    if not (is_lagging or is_for_others_too) and (late := _take_late(ledger, visit)):
        return render_late(late, visit.owed)
    if inquiry.answers:
        briefing = render_briefing(inquiry.answers[-1])
        was_told_in_full = _key(ledger, "settled", briefing) in visit.told
        is_wanted = (is_stop or is_edit or bool(unheard_of)) and not was_told_in_full
    elif is_stop:
        agent, is_main = ledger.event.agent, ledger.event.moment == "stop"
        written = [path for path, agents in visit.written.items() if is_main or agent in agents]
        briefing, is_wanted = render_stall(list(dict.fromkeys([*visit.owed, *written] if is_main else written))), True
    else:
        briefing, is_wanted = render_stall(visit.owed), bool(unheard_of)
    return briefing if is_wanted and _may_say(ledger, visit, "deferred", briefing) else ""


def _key(ledger: Ledger, kind: str, briefing: str) -> str | None:
    """What is said once: at any stop, or for one tool call, as some hosts run Claude Code's hooks beside their own."""
    event = ledger.event
    occasion = event.call if event.moment == "tool" else f"{event.moment} {event.agent}"
    return digest(f"{occasion} {kind} {briefing}") if occasion and briefing else None


def _may_say(ledger: Ledger, visit: Visit, kind: str, briefing: str) -> bool:
    key = _key(ledger, kind, briefing)
    if key in visit.told:
        return False
    if key:
        visit.told.append(key)
    return True


def _finish_late(ledger: Ledger, inquiry: Inquiry) -> None:
    """Prepares the briefing, in case the next hook runs out of time as well."""
    inquiry.let_the_query_finish(LINGER_SECONDS)
    if inquiry.is_settled:
        return
    with contextlib.suppress(TimeoutError):
        inquiry.run(time.monotonic() + LINGER_SECONDS, LINGER_SECONDS / 2)
    if not inquiry.is_settled:
        with ledger.edit() as visit:  # of a huge diff, a stop can then at least name the files
            unbriefed = (path for path, version in inquiry.covers.items() if visit.briefed.get(path) != version)
            visit.owed = list(dict.fromkeys([*visit.owed, *unbriefed]))
        return
    if not inquiry.answers:
        return
    answer = inquiry.answers[-1]
    blames = ledger.versions({use["file_path"] for use in (*answer.get("broken", ()), *answer.get("suspects", ()))})
    briefing = render_briefing(answer)
    with ledger.edit() as visit:
        if any(visit.briefed.get(path) != version for path, version in inquiry.covers.items()):
            visit.late_briefing, visit.late_covers, visit.late_blames = briefing, inquiry.covers, blames


def _take_late(ledger: Ledger, visit: Visit) -> str:
    """What an earlier hook's child prepared, unless a file that it is about has changed since."""
    briefing, visit.late_briefing = visit.late_briefing, ""
    if not (briefing and ledger.are_current(visit.late_covers | visit.late_blames)):
        return ""
    visit.briefed |= visit.late_covers
    visit.owed = [path for path in visit.owed if path not in visit.late_covers]
    return briefing
