"""Where each agent keeps its project settings, and what graphd's entries look like there. To add one, add a row."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_TIMEOUT_SECONDS = 10
_STDIO = {"type": "stdio"}
_COMMAND = {"type": "command", "timeout": _TIMEOUT_SECONDS}

FORMER_MATCHERS = ("Edit|MultiEdit|Write",)
"""What earlier releases wrote. Any other matcher is the user's choice, and stays."""


@dataclass(frozen=True)
class Servers:
    """Where an agent lists its MCP servers."""

    file: str
    key: str
    fields: Mapping[str, object] = field(default_factory=dict)
    """What an entry has beside its command."""
    has_args: bool = True
    """If not, `command` is the list of all the words."""
    root_variable: str | None = None
    """An editor may start a server in any directory, and has this word for the project's."""
    other_files: tuple[str, ...] = ()
    """One of these is used in place of `file`, if it exists."""


@dataclass(frozen=True)
class Hooks:
    file: str
    events: Mapping[str, str | None]
    """Each with the tools that it is for, as the agent's matcher."""
    fields: Mapping[str, object] = field(default_factory=_COMMAND.copy)
    """What an entry has beside its command."""
    keys: tuple[str, ...] = ("hooks",)
    is_grouped: bool = True
    """Whether an event lists groups of hooks that share a matcher, or the hooks themselves."""
    header: Mapping[str, object] = field(default_factory=dict)
    """What the file's top level must have."""


@dataclass(frozen=True)
class Plugin:
    """For an agent whose hooks are code: a file of graphd's own, which runs `graphd hook`."""

    file: str
    template: str


@dataclass(frozen=True)
class Host:
    signs: tuple[str, ...]
    """A root that has one of these paths is taken to use the agent."""
    servers: Servers
    hooks: Hooks | None = None
    plugin: Plugin | None = None
    next_step: str | None = None
    """What the user still has to do, beyond a restart."""


HOSTS = {
    "claude": Host(
        (".",),
        Servers(".mcp.json", "mcpServers", _STDIO),
        Hooks(
            ".claude/settings.json",
            {
                "SessionStart": None,
                "PostToolUse": "Edit|MultiEdit|Write|NotebookEdit|Bash",
                "PostToolUseFailure": "Bash",
                "Stop": None,
                "SubagentStop": None,
            },
        ),
    ),
    "cursor": Host(
        (".cursor",),
        Servers(".cursor/mcp.json", "mcpServers", _STDIO, root_variable="${workspaceFolder}"),
        Hooks(
            ".cursor/hooks.json",
            {
                "sessionStart": None,
                "postToolUse": "Write|Delete|Shell",
                "postToolUseFailure": "Shell",
                "stop": None,
                "subagentStop": None,
            },
            is_grouped=False,
            header={"version": 1},
        ),
    ),
    "vscode": Host(
        (".vscode",),
        Servers(".vscode/mcp.json", "servers", _STDIO, root_variable="${workspaceFolder}"),
        Hooks(
            ".github/hooks/graphd.json",
            {"SessionStart": None, "PostToolUse": None, "Stop": None, "SubagentStop": None},
            is_grouped=False,
        ),
    ),
    "codex": Host(
        (".codex",),
        Servers(".codex/config.toml", "mcp_servers"),
        Hooks(
            ".codex/hooks.json",
            {"SessionStart": None, "PostToolUse": "apply_patch|Bash", "Stop": None, "SubagentStop": None},
        ),
        next_step="Codex runs the hooks once you have trusted the project, and reviewed them with /hooks.",
    ),
    "gemini": Host(
        (".gemini",),
        Servers(".gemini/settings.json", "mcpServers"),
        Hooks(
            ".gemini/settings.json",
            {"SessionStart": None, "AfterTool": "^(write_file|replace|run_shell_command)$", "AfterAgent": None},
            fields={"name": "graphd", "type": "command", "timeout": _TIMEOUT_SECONDS * 1000},
        ),
        next_step="Gemini CLI reads these settings only in a folder that you have trusted.",
    ),
    "opencode": Host(
        (".opencode", "opencode.json", "opencode.jsonc"),
        Servers("opencode.json", "mcp", {"type": "local"}, has_args=False, other_files=("opencode.jsonc",)),
        plugin=Plugin(".opencode/plugins/graphd.js", "opencode.js"),
    ),
    "windsurf": Host(
        (".windsurf", ".devin"),
        Servers(".devin/mcp_config.json", "mcpServers"),
        Hooks(
            ".devin/hooks.v1.json",
            {"SessionStart": None, "PostToolUse": "edit|write|apply_patch|exec", "Stop": None},
            keys=(),
        ),
        next_step="Windsurf's Devin Local agent reads these settings. Cascade needs the server in your own settings.",
    ),
    "zed": Host((".zed",), Servers(".zed/settings.json", "context_servers")),
}
