"""How each host spells its hook events and wants its replies. Hosts run one another's hooks, so the payload decides."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

Moment = Literal["start", "tool", "stop", "subagent_stop"]
Payload = dict[str, Any]
Reply = Callable[[str, str], Payload]
"""From the event's name and the briefing."""

_MOMENTS: dict[str, Moment] = {  # in lower case, since Cursor has Claude Code's names with a small first letter
    "sessionstart": "start",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",  # `sed ... && pytest` edits and then fails
    "aftertool": "tool",
    "stop": "stop",
    "afteragent": "stop",
    "subagentstop": "subagent_stop",
}
_READING_TOOLS = r"(?i)read|view|list|grep|glob|get_|fetch|.*search"  # VS Code runs a hook after every tool
_WRITING_TOOLS = r"(?i)edit|write|create_file|replace|patch|delete"
_FILE_KEYS = ("file_path", "filePath", "notebook_path", "path")
_FILE_LIST_KEYS = ("files", "replacements")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class Event(NamedTuple):
    name: str
    moment: Moment
    session: str
    agent: str
    """The subagent's id, or empty for the main agent."""
    cwd: str
    files: list[str]
    """Those that the event says were written. A shell command names none."""
    call: str
    """The tool call's id, if the host gives one."""


def _as_context(name: str, briefing: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": briefing}}


def _as_decision(name: str, briefing: str) -> Payload:
    return {"decision": "block", "reason": briefing}


def _as_nested_decision(name: str, briefing: str) -> Payload:
    """VS Code reads the inner one. Copilot's command line runs the same hooks, and reads the outer."""
    decision = _as_decision(name, briefing)
    return {**decision, "hookSpecificOutput": {"hookEventName": name, **decision}}


class _Dialect(NamedTuple):
    host: str
    is_spoken: Callable[[Payload], bool]
    after_tool: Reply = _as_context
    at_stop: Reply = _as_decision


_DIALECTS = (  # the first that fits
    _Dialect(
        "Cursor",
        lambda payload: "cursor_version" in payload or "workspace_roots" in payload,
        after_tool=lambda name, briefing: {"additional_context": briefing},
        at_stop=lambda name, briefing: {"followup_message": briefing},
    ),
    _Dialect("Gemini CLI", lambda payload: _name(payload).startswith("After")),
    _Dialect("Codex", lambda payload: "turn_id" in payload),
    _Dialect("Windsurf", lambda payload: "DEVIN_PROJECT_DIR" in os.environ and "transcript_path" not in payload),
    _Dialect("VS Code", lambda payload: "timestamp" in payload, at_stop=_as_nested_decision),
    _Dialect("Claude Code", lambda payload: True, at_stop=_as_context),
)


def read_event(payload: Payload) -> Event | None:
    """None if the event calls for nothing."""
    name, tool = _name(payload), str(payload.get("tool_name") or "")
    moment = _MOMENTS.get(name.lower())
    files: list[str] = []
    if moment is None or (moment == "start" and payload.get("source") == "compact"):  # the same work goes on
        return None
    if moment == "tool":
        if re.match(_READING_TOOLS, tool):
            return None
        if not tool or re.search(_WRITING_TOOLS, tool):
            files = list(_written(payload.get("tool_input")))
    elif moment != "start":
        was_sent_on = payload.get("stop_hook_active") or payload.get("loop_count")
        if was_sent_on or payload.get("status") in ("aborted", "error"):
            return None
        files = list(payload.get("modified_files") or ())
    workspace = next(iter(payload.get("workspace_roots") or ()), None) or os.environ.get("DEVIN_PROJECT_DIR")
    return Event(
        name,
        moment,
        session=str(payload.get("conversation_id") or payload.get("session_id") or payload.get("sessionId")),
        agent=str(payload.get("agent_id") or payload.get("subagent_id") or payload.get("subagent_type") or ""),
        cwd=os.path.join(workspace or "", payload.get("cwd") or "."),
        files=files,
        call=str(payload.get("tool_use_id") or ""),
    )


def reply_to(payload: Payload, event: Event, briefing: str) -> Payload:
    dialect = next(dialect for dialect in _DIALECTS if dialect.is_spoken(payload))
    return (dialect.after_tool if event.moment == "tool" else dialect.at_stop)(event.name, briefing)


def _name(payload: Payload) -> str:
    return str(payload.get("hook_event_name") or payload.get("hookEventName"))


def _written(tool_input: object) -> Iterator[str]:
    fields: Payload = tool_input if isinstance(tool_input, dict) else {"patch": tool_input}
    if named := [file for key in _FILE_KEYS if isinstance(file := fields.get(key), str) and file]:
        yield named[0]
        return
    for key in _FILE_LIST_KEYS:
        for entry in fields.get(key) or ():
            yield from [entry] if isinstance(entry, str) else _written(entry)
    for key in _PATCH_KEYS:
        if isinstance(patch := fields.get(key), str):
            yield from (file.strip() for file in re.findall(_PATCHED_FILE, patch))
