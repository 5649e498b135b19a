"""What each agent's settings need in order to use graphd.

A launcher is the words that start graphd, such as its script's path. Where one is None, graphd is being taken out.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from graphd.frontends.setup.documents import Document, Keys
from graphd.frontends.setup.files import SettingsFile, locate, refusing
from graphd.protocol.errors import GraphdError
from graphd.protocol.root import git_top_level

HOOKS_FILE = ".claude/settings.json"
HOOK_EVENTS = {"PostToolUse": {"matcher": "Edit|MultiEdit|Write"}, "Stop": {}}
HOOK_TIMEOUT_SECONDS = 10

_AS_MODULE = ["-P", "-m", "graphd"]


@dataclass(frozen=True)
class _Servers:
    """Where an agent lists its MCP servers."""

    file: str
    key: str
    root_variable: str | None = None
    """An editor may start a server in any directory, and has this word for the project's."""


_SERVERS = {
    "claude": _Servers(".mcp.json", "mcpServers"),
    "cursor": _Servers(".cursor/mcp.json", "mcpServers", "${workspaceFolder}"),
    "vscode": _Servers(".vscode/mcp.json", "servers", "${workspaceFolder}"),
    "codex": _Servers(".codex/config.toml", "mcp_servers"),
}


@dataclass(frozen=True)
class AgentState:
    configured: bool
    problem: str | None = None
    """Why the set-up would not work, and the remedy."""


def own_launcher() -> list[str]:
    """By full path: graphd usually lives in a virtual environment that an agent's PATH lacks."""
    script = Path(sysconfig.get_path("scripts"), "graphd")
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, *_AS_MODULE]


def likely_agents(root: Path) -> list[str]:
    """Claude Code's file lies in the root itself, so it is always among them."""
    return [name for name, servers in _SERVERS.items() if (root / servers.file).parent.is_dir()]


def plan(root: Path, agents: Sequence[str], launcher: list[str] | None) -> list[SettingsFile]:
    """These agents' settings, edited in memory. Raises GraphdError if any cannot be understood."""
    files: dict[Path, SettingsFile] = {}

    def opened(name: str) -> SettingsFile:
        """One file may be linked under two names."""
        return files.setdefault(locate(root, name), SettingsFile(root, name))

    # At the top level the root goes unsaid, so the same settings serve every clone and worktree.
    root_flag = [] if git_top_level(root) == root else ["--root", str(root)]
    for agent in agents:
        servers = _SERVERS[agent]
        with refusing(servers.file):
            flag = ["--root", servers.root_variable] if servers.root_variable else root_flag
            _edit_server(opened(servers.file), (servers.key, "graphd"), launcher, flag)
        if agent == "claude":
            with refusing(HOOKS_FILE):
                for event in HOOK_EVENTS:
                    _edit_hook(opened(HOOKS_FILE), event, launcher, root_flag)
    return list(files.values())


def agent_states(root: Path) -> dict[str, AgentState]:
    """For each agent, whether the root is set up for it. Nothing is run or written."""
    return {agent: _state(root, agent) for agent in _SERVERS}


def _state(root: Path, agent: str) -> AgentState:
    servers = _SERVERS[agent]
    try:
        with refusing(servers.file):
            server = SettingsFile(root, servers.file).document.get((servers.key, "graphd"), dict)
        programs = [None if server is None else _server_words(server)[0]]
        if agent == "claude":
            with refusing(HOOKS_FILE):
                document = SettingsFile(root, HOOKS_FILE).document
                programs += [next((words[0] for _, words in _hooks(document, event)), None) for event in HOOK_EVENTS]
    except GraphdError as error:
        return AgentState(False, error.message)
    if gone := [program for program in programs if program and not shutil.which(program)]:
        return AgentState(True, f"its settings name {gone[0]}, which is not there; run `graphd init {agent}`")
    if any(programs) and not all(programs):
        return AgentState(True, f"it is only partly set up; run `graphd init {agent}`")
    return AgentState(any(programs))


def _edit_server(file: SettingsFile, keys: Keys, launcher: list[str] | None, root_flag: list[str]) -> None:
    document = file.document
    server = document.get(keys, dict)
    if server is None:
        if launcher is not None:
            kind = {} if file.name.endswith(".toml") else {"type": "stdio"}
            document.put(keys, {**kind, "command": launcher[0], "args": [*launcher[1:], "mcp", *root_flag]})
            file.notes.append("add the graphd MCP server")
        return
    words = _server_words(server)
    if launcher is not None and words[: len(launcher)] == launcher:
        return
    if (arguments := _arguments(words, "mcp")) is None:
        file.notes.append("keep the server named graphd, which is started in a way of your own")
    elif launcher is None:
        document.remove(keys)
        document.prune(keys[:-1])
        file.notes.append("remove the graphd MCP server")
    else:
        document.put((*keys, "command"), launcher[0])
        if server["args"] != [*launcher[1:], *arguments]:
            document.put((*keys, "args"), [*launcher[1:], *arguments])
        file.notes.append(f"start the graphd MCP server with {launcher[0]}")


def _edit_hook(file: SettingsFile, event: str, launcher: list[str] | None, root_flag: list[str]) -> None:
    document = file.document
    present = list(_hooks(document, event))
    if launcher is not None and not present:
        hook = {"type": "command", "command": shlex.join([*launcher, "hook", *root_flag])}
        group = {**HOOK_EVENTS[event], "hooks": [{**hook, "timeout": HOOK_TIMEOUT_SECONDS}]}
        document.put(("hooks", event, len(document.get(("hooks", event), list) or ())), group)
        file.notes.append(f"add the {event} hook")
    for keys, words in reversed(present):
        arguments = _arguments(words, "hook")
        if arguments is None or shlex.join(words) != document.get((*keys, "command"), str):
            file.notes.append(f"keep the {event} hook, which runs graphd in a way of your own")
        elif launcher is None:
            group_keys = keys[:-2]
            document.remove(keys if len(document.get(keys[:-1], list)) > 1 else group_keys)
            document.prune(group_keys[:-1])
            file.notes.append(f"remove the {event} hook")
        elif words != [*launcher, *arguments]:
            document.put((*keys, "command"), shlex.join([*launcher, *arguments]))
            file.notes.append(f"run the {event} hook with {launcher[0]}")


def _hooks(document: Document, event: str) -> Iterator[tuple[Keys, list[str]]]:
    """The place and the words of each command that runs graphd's hook on this event."""
    for group in range(len(document.get(("hooks", event), list) or ())):
        for index, hook in enumerate(document.get(("hooks", event, group, "hooks"), list) or ()):
            try:
                words = shlex.split(str(hook["command"]))
            except (TypeError, KeyError, ValueError):  # some other kind of hook
                continue
            if any(os.path.basename(one) == "graphd" and other == "hook" for one, other in pairwise(words)):
                yield ("hooks", event, group, "hooks", index), words


def _server_words(server: dict[str, Any]) -> list[str]:
    arguments = server.get("args")
    return [str(word) for word in (server.get("command", ""), *(arguments if isinstance(arguments, list) else ()))]


def _arguments(words: list[str], subcommand: str) -> list[str] | None:
    """What follows the launcher, if `graphd init` could have written these words."""
    if words[1:5] == [*_AS_MODULE, subcommand]:
        return words[4:]
    return words[1:] if os.path.basename(words[0]) == "graphd" and words[1:2] == [subcommand] else None
