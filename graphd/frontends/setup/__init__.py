"""`graphd init`: puts graphd into coding agents' project settings, and takes it out again."""

AGENTS = {
    "claude": "Claude Code",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "windsurf": "Windsurf",
    "zed": "Zed",
}
