"""Each host's payloads, cut down to the fields that matter, and the replies that it reads."""

import pytest

from graphd.frontends.hook.dialects import read_event, reply_to

CLAUDE = {"session_id": "s", "cwd": "/p", "transcript_path": "/t.jsonl", "permission_mode": "default"}
CODEX = CLAUDE | {"turn_id": "t", "model": "m"}
TIMED = {"session_id": "s", "cwd": "/p", "transcript_path": "/t.json", "timestamp": "2026-01-01T00:00:00.000Z"}
CURSOR = {"conversation_id": "s", "generation_id": "g", "cursor_version": "3.0.0", "workspace_roots": ["/p"]}
PATCH = (
    "*** Begin Patch\n*** Add File: a.py\n+*** Add File: text.py\n*** Update File: b c.py\r\n*** Move to: d.py\n@@\n"
    "-x\n+y\n*** Delete File: e.py\n*** End Patch\n"
)
PATCHED = ["a.py", "b c.py", "d.py", "e.py"]
BLOCK = {"decision": "block", "reason": "text"}


def context(name):
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": "text"}}


@pytest.mark.parametrize(
    "common, name, tool, tool_input, files",
    [
        (CLAUDE, "PostToolUse", "Edit", {"file_path": "/p/a.py", "old_string": "x"}, ["/p/a.py"]),
        (CLAUDE, "PostToolUse", "NotebookEdit", {"notebook_path": "/p/a.ipynb"}, ["/p/a.ipynb"]),
        (CLAUDE, "PostToolUseFailure", "Bash", {"command": "sed -i s/a/b/ a.py && false"}, []),
        (CODEX, "PostToolUse", "apply_patch", {"command": PATCH}, PATCHED),
        (CODEX, "PostToolUse", "Bash", {"command": f"cd elsewhere && apply_patch <<E\n{PATCH}E"}, []),
        (TIMED, "AfterTool", "replace", {"file_path": "a.py"}, ["a.py"]),
        (TIMED, "AfterTool", "run_shell_command", {"command": "make"}, []),
        (TIMED, "PostToolUse", "replace_string_in_file", {"filePath": "/p/a.py"}, ["/p/a.py"]),
        (TIMED, "PostToolUse", "multi_replace_string_in_file", {"replacements": [{"filePath": "a"}] * 2}, ["a", "a"]),
        (TIMED, "PostToolUse", "apply_patch", {"input": PATCH, "explanation": ""}, PATCHED),
        (TIMED, "PostToolUse", "run_notebook_cell", {"filePath": "/p/a.ipynb"}, []),
        (CURSOR, "postToolUse", "Write", {"file_path": "/p/a.py"}, ["/p/a.py"]),
        (CURSOR | {"cwd": ""}, "postToolUse", "Shell", {"command": "make", "cwd": ""}, []),
    ],
)
def test_a_tool_call_names_the_files_that_it_wrote(common, name, tool, tool_input, files):
    payload = common | {"hook_event_name": name, "tool_name": tool, "tool_input": tool_input}
    event = read_event(payload)
    assert (event.moment, event.session, event.cwd.rstrip("/."), event.files) == ("tool", "s", "/p", files)
    wanted = {"additional_context": "text"} if "cursor_version" in common else context(name)
    assert reply_to(payload, event, "text") == wanted


@pytest.mark.parametrize(
    "common, name, reply",
    [
        (CLAUDE, "Stop", context("Stop")),
        (CLAUDE, "SubagentStop", context("SubagentStop")),
        (CODEX, "Stop", BLOCK),
        (TIMED, "AfterAgent", BLOCK),
        (TIMED, "Stop", BLOCK | {"hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}}),
        (CURSOR | {"status": "completed", "loop_count": 0}, "stop", {"followup_message": "text"}),
        ({"session_id": "s"}, "Stop", BLOCK),
    ],
)
def test_a_stop_is_answered_as_its_host_expects(common, name, reply, monkeypatch):
    monkeypatch.setenv("DEVIN_PROJECT_DIR", "/p")  # as Windsurf sets it, and as an agent started there inherits it
    payload = common | {"hook_event_name": name}
    event = read_event(payload)
    assert event.cwd.rstrip("/.") == "/p" and reply_to(payload, event, "text") == reply


@pytest.mark.parametrize(
    "payload",
    [
        TIMED | {"hook_event_name": "PostToolUse", "tool_name": "read_file", "tool_input": {"filePath": "/p/a.py"}},
        TIMED | {"hook_event_name": "AfterAgent", "stop_hook_active": True},
        CURSOR | {"hook_event_name": "stop", "status": "aborted", "loop_count": 0},
        CURSOR | {"hook_event_name": "stop", "status": "completed", "loop_count": 1},
        CLAUDE | {"hook_event_name": "PreToolUse", "tool_name": "Edit"},
    ],
)
def test_some_events_call_for_nothing(payload):
    assert read_event(payload) is None
