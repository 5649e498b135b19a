"""Sets a root up for agents, and says how it is set up."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphd.frontends.setup import entries
from graphd.frontends.setup.files import ProjectFile, SettingsFile, locate, refusing
from graphd.frontends.setup.hosts import HOSTS, Servers
from graphd.frontends.setup.launch import Launch
from graphd.protocol.errors import GraphdError


@dataclass(frozen=True)
class AgentState:
    configured: bool
    problem: str | None = None
    """Why the set-up would not work, and the remedy."""
    lacks_hooks: bool = False
    """It works, but `graphd init` would add to it."""


def likely_agents(root: Path) -> list[str]:
    return [name for name, host in HOSTS.items() if any((root / sign).exists() for sign in host.signs)]


def plan(root: Path, agents: Sequence[str], launcher: list[str] | None) -> list[ProjectFile]:
    """These agents' settings, edited in memory. With no launcher, graphd is taken out.

    Raises GraphdError if any file cannot be understood.
    """
    settings: dict[Path, SettingsFile] = {}
    plugins = []

    def opened(name: str) -> SettingsFile:
        """One file may be linked under two names."""
        return settings.setdefault(locate(root, name), SettingsFile(root, name))

    launch = None if launcher is None else Launch(launcher, root)
    for host in (HOSTS[agent] for agent in agents):
        for name in _server_files(root, host.servers)[: 1 if launch else None]:
            with refusing(name):
                entries.edit_server(opened(name), host.servers, launch)
        if host.hooks:
            with refusing(host.hooks.file):
                entries.edit_hooks(opened(host.hooks.file), host.hooks, launch)
        if host.plugin:
            with refusing(host.plugin.file):
                plugins.append(ProjectFile(root, host.plugin.file))
                entries.edit_plugin(plugins[-1], host.plugin, launch)
    return [*settings.values(), *plugins]


def agent_states(root: Path) -> dict[str, AgentState]:
    """For each agent, whether the root is set up for it. Nothing is run or written."""
    return {agent: _state(root, agent) for agent in HOSTS}


def _server_files(root: Path, servers: Servers) -> list[str]:
    """The one to write to comes first."""
    return [*(name for name in servers.other_files if (root / name).exists()), servers.file]


def _state(root: Path, agent: str) -> AgentState:
    host = HOSTS[agent]
    hooks: list[list[str] | None] = []
    try:
        server = None
        for name in _server_files(root, host.servers):
            with refusing(name):
                server = server or entries.server_words(SettingsFile(root, name).document, host.servers)
        if host.hooks:
            with refusing(host.hooks.file):
                document = SettingsFile(root, host.hooks.file).document
                for event in host.hooks.events:
                    hooks.append(next((words for _, words in entries.hook_commands(document, host.hooks, event)), None))
        if host.plugin:
            with refusing(host.plugin.file):
                hooks.append(entries.plugin_words(ProjectFile(root, host.plugin.file)))
    except GraphdError as error:
        return AgentState(False, error.message)
    programs = [words[0] for words in (server, *hooks) if words and words[0]]
    if gone := [program for program in programs if not shutil.which(program)]:
        return AgentState(True, f"its settings name {gone[0]}, which is not there; run `graphd init {agent}`")
    if programs and server is None:
        return AgentState(True, f"it is only partly set up; run `graphd init {agent}`")
    return AgentState(server is not None, lacks_hooks=server is not None and None in hooks)
