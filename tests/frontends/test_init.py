import json
import random
import shutil
import subprocess
import sysconfig
import tomllib

import pytest

from graphd.frontends.cli.main import run
from graphd.frontends.setup import AGENTS
from graphd.frontends.setup.agents import AgentState, agent_states
from graphd.frontends.setup.documents import JsonDocument
from graphd.protocol.errors import GraphdError
from graphd.protocol.root import find_root

THEIR_HOOKS = {"Stop": [{"hooks": [{"type": "command", "command": "it's odd"}, {"type": "prompt"}]}]}
THEIRS = {
    ".mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"é": {"url": "a://b"}\r\n\t}\r\n}',
    ".claude/settings.json": json.dumps({"hooks": THEIR_HOOKS, "model": "m"}, indent=4),
    ".cursor/mcp.json": '{"big": 1.10, "mcpServers": {"other": {}}}\n',
    ".vscode/mcp.json": '// top\n{\n  "servers": {\n    "a": {}, // first\n    /* "b": {} */\n  },\n}\n',
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# next\n[tui]\nx = 1\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./notify"}]}}',
    ".gemini/settings.json": '{\n  // why\n  "hooks": {\n    "AfterTool": [{"hooks": [{"command": "x"}]}]\n  }\n}\n',
    ".github/workflows/ci.yml": "on: push\n",
    "opencode.jsonc": '{\n  "model": "m", // why\n}\n',
    ".devin/hooks.v1.json": '{"PreToolUse": []}',
    ".zed/settings.json": '// Folder-specific settings\n{\n  "tab_size": 2,\n}\n',
}


@pytest.fixture
def repo(project):
    return project(start=False)


def init(repo, *words):
    return run(["init", "--root", str(repo.root), *words])


def contents(repo):
    files = (file for file in repo.root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {str(file.relative_to(repo.root)): file.read_bytes().decode() for file in files}


def parsed(repo, name):
    text = contents(repo)[name].removeprefix("\ufeff")
    return tomllib.loads(text) if name.endswith(".toml") else JsonDocument(text).data()


@pytest.mark.parametrize(
    "before",
    [
        {},
        THEIRS,
        {".codex/config.toml": 'mcp_servers = {other = {command = "x"}}\n'},
        {".codex/config.toml": 'mcp_servers.other.command = "x"\r\nmodel = "m"\r\n'},
        {".codex/config.toml": 'model = "m"\n', ".mcp.json": '{\n  "mcpServers": {\n    // none yet\n  }\n}\n'},
    ],
)
def test_init_merges_once_and_undo_gives_back_every_byte(repo, before):
    repo.write(before)
    assert set(agent_states(repo.root).values()) == {AgentState(False)}
    assert init(repo, *AGENTS) == 0
    after = contents(repo)
    assert set(agent_states(repo.root).values()) == {AgentState(True)}
    assert parsed(repo, ".codex/config.toml")["mcp_servers"]["graphd"]["args"][-1] == "mcp"
    assert parsed(repo, ".vscode/mcp.json")["servers"]["graphd"]["args"][-2:] == ["--root", "${workspaceFolder}"]
    assert init(repo, *AGENTS) == 0 and contents(repo) == after
    assert init(repo, "--undo") == 0 and contents(repo) == before
    assert {entry.name for entry in repo.root.iterdir()} == {".git", *(name.split("/")[0] for name in before)}


def test_the_default_is_claude_and_the_agents_in_use(repo):
    (repo.root / ".cursor").mkdir()
    repo.write({"opencode.jsonc": "{}"})
    init(repo, "--command", "graphd")
    claude, cursor = {".mcp.json", ".claude/settings.json"}, {".cursor/mcp.json", ".cursor/hooks.json"}
    assert contents(repo).keys() == {*claude, *cursor, "opencode.jsonc", ".opencode/plugins/graphd.js"}
    assert parsed(repo, "opencode.jsonc") == {"mcp": {"graphd": {"type": "local", "command": ["graphd", "mcp"]}}}
    assert 'const COMMAND = ["graphd", "hook"]' in contents(repo)[".opencode/plugins/graphd.js"]
    hooks = parsed(repo, ".cursor/hooks.json")
    assert hooks["version"] == 1 and hooks["hooks"]["stop"][0]["command"] == "graphd hook"


def test_the_commands_work_with_no_path(repo):
    init(repo)
    server = parsed(repo, ".mcp.json")["mcpServers"]["graphd"]
    [hook] = parsed(repo, ".claude/settings.json")["hooks"]["Stop"][0]["hooks"]
    for command in ([server["command"], *server["args"], "--help"], ["/bin/sh", "-c", hook["command"] + " --help"]):
        assert b"usage: graphd" in subprocess.check_output(command, env={"PATH": "/nowhere"}, cwd=repo.root)


def test_a_root_below_the_top_level_is_right_in_every_worktree(repo, tmp_path):
    repo.write({"an app/src/a.py": ""})
    run(["init", "--root", str(repo.root / "an app")])
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    named = parsed(repo, "an app/.mcp.json")["mcpServers"]["graphd"]["args"][-1]
    for top in (repo.root, tmp_path / "side"):
        assert find_root(named, top / "an app/src") == top / "an app"
    with pytest.raises(GraphdError, match="has the folder an app"):
        find_root(named, tmp_path)


def written_by_the_first_release(root):
    """Its `graphd init claude cursor codex --command graphd`, in a folder below the top level."""
    hooks = [{"type": "command", "command": f"graphd hook --root {root}", "timeout": 10}]
    events = {"PostToolUse": [{"matcher": "Edit|MultiEdit|Write", "hooks": hooks}], "Stop": [{"hooks": hooks}]}

    def servers(root):
        return {"mcpServers": {"graphd": {"type": "stdio", "command": "graphd", "args": ["mcp", "--root", root]}}}

    return {
        ".mcp.json": json.dumps(servers(root), indent=2) + "\n",
        ".claude/settings.json": json.dumps({"hooks": events}, indent=2) + "\n",
        ".cursor/mcp.json": json.dumps(servers("${workspaceFolder}"), indent=2) + "\n",
        ".codex/config.toml": f'[mcp_servers.graphd]\ncommand = "graphd"\nargs = ["mcp", "--root", "{root}"]\n',
    }


def test_what_the_first_release_wrote_becomes_what_init_writes_now(repo, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    app = repo.root / "app"
    released = {f"app/{name}": text for name, text in written_by_the_first_release(str(app)).items()}

    def set_up(*words):
        assert run(["init", "--root", str(app), "claude", "cursor", "codex", *words]) == 0
        return {name: parsed(repo, name) for name in contents(repo)}

    repo.write(released)
    assert agent_states(app)["claude"] == AgentState(True, lacks_hooks=True)
    updated = set_up("--command", "graphd")
    assert str(app) not in str(updated) and set_up("--undo") == {}
    assert set_up("--command", "graphd") == updated
    set_up("--undo")
    repo.write(released)
    assert set_up("--undo") == {}


def test_the_users_own_matchers_and_hooks_keep_their_tools(repo):
    ours, theirs = {"type": "command", "command": "graphd hook"}, {"type": "command", "command": "ruff format"}

    def after_init(matcher, *hooks):
        events = {"PostToolUse": [{"matcher": matcher, "hooks": hooks}]}
        repo.write({".claude/settings.json": json.dumps({"hooks": events})})
        init(repo, "--command", "graphd")
        return [tuple(group.values()) for group in parsed(repo, ".claude/settings.json")["hooks"]["PostToolUse"]]

    assert after_init("Write", ours) == [("Write", [ours])]
    former, now = "Edit|MultiEdit|Write", "Edit|MultiEdit|Write|NotebookEdit|Bash"
    assert after_init(former, ours, theirs) == [(former, [theirs]), (now, [ours])]


def test_a_dry_run_shows_the_edits_and_makes_none(repo, capsys):
    assert init(repo, "--dry-run") == 0 and contents(repo) == {}
    assert '+    "graphd": {' in capsys.readouterr().out


def test_a_moved_graphd_is_noticed_and_mended_with_the_users_additions_kept(repo):
    server = {"command": "/old/graphd", "args": ["mcp", "--root", "x"], "env": {"A": "b"}}
    repo.write({".mcp.json": json.dumps({"mcpServers": {"graphd": server}})})
    init(repo, "--command", "/moved away/graphd")
    assert "/moved away/graphd, which is not there" in agent_states(repo.root)["claude"].problem
    init(repo, "--command", "graphd")
    assert parsed(repo, ".mcp.json")["mcpServers"]["graphd"] == {**server, "command": "graphd"}
    [group] = parsed(repo, ".claude/settings.json")["hooks"]["Stop"]
    assert [hook["command"] for hook in group["hooks"]] == ["graphd hook"]


def test_a_wrapper_of_the_users_own_is_left_alone(repo):
    group = {"hooks": [{"type": "command", "command": "graphd hook | tee log"}]}
    before = {
        ".mcp.json": json.dumps({"mcpServers": {"graphd": {"command": "nice", "args": ["graphd", "mcp"]}}}),
        ".claude/settings.json": json.dumps({"hooks": {"Stop": [group], "PostToolUse": [group]}}),
        "opencode.json": json.dumps({"mcp": {"graphd": {"type": "local", "command": ["uvx", "graphd", "mcp"]}}}),
        ".opencode/plugins/graphd.js": "export const Mine = async () => ({})\n",
    }
    repo.write(before)
    for flags in ([], ["--undo"]):
        assert init(repo, *flags) == 0 and contents(repo) == before


@pytest.mark.parametrize(
    "name, text",
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        (".cursor/mcp.json", "[]"),
        (".cursor/mcp.json", '{"mcpServers": null}'),
        (".vscode/mcp.json", "{} /* open"),
        (".vscode/mcp.json", "{servers: {'a': 0x1}}"),
        pytest.param(".vscode/mcp.json", "[" * 100_000, id="nested"),
        (".codex/config.toml", "mcp_servers = 3"),
        (".codex/config.toml", "[broken"),
    ],
)
def test_one_unreadable_file_stops_everything(repo, capsys, name, text):
    repo.write({name: text})
    assert init(repo, *AGENTS) == 1 and contents(repo) == {name: text}
    assert name in capsys.readouterr().err


def test_links_are_followed_inside_the_root_alone(repo, tmp_path):
    repo.write({"shared.json": "{}", ".cursor/rules": ""})
    (repo.root / "shared.json").chmod(0o600)
    for name in (".mcp.json", ".cursor/mcp.json"):
        (repo.root / name).symlink_to(repo.root / "shared.json")
    (tmp_path / "outside").mkdir()
    (repo.root / ".codex").symlink_to(tmp_path / "outside")
    assert init(repo) == 1 and not any((tmp_path / "outside").iterdir())
    assert init(repo, "claude", "cursor") == 0
    assert (repo.root / ".mcp.json").is_symlink() and (repo.root / "shared.json").stat().st_mode & 0o777 == 0o600
    assert list(parsed(repo, "shared.json")["mcpServers"]) == ["graphd"]


def test_json_edits_keep_all_else_whatever_the_layout():
    dice = random.Random(0)

    def gap():
        return dice.choice(["", " ", "\n  ", ' /* note, "} */ ', " // note ]\n"])

    for _ in range(300):
        data = {f"k{number}": dice.choice([1, "// ,}", [], {"a": '\\"'}]) for number in range(dice.randrange(4))}
        members = [f"{gap()}{json.dumps(key)}: {json.dumps(value)}{gap()}" for key, value in data.items()]
        text = f"{gap()}{{{','.join(members)}{dice.choice(['', ',']) if data else ''}{gap()}}}{gap()}"
        document = JsonDocument(text)
        document.put(("new", 0), {"x": 1})
        data["new"] = [{"x": 1}]
        for key in dice.sample(list(data), len(data)):
            assert document.data() == data
            document.remove((key,))
            del data[key]
        assert document.data() == {} and document.text.count("note") == text.count("note")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("flags, added", [([], "\n\ngraphd:\nrelations: pending"), (["--command", "/gone/graphd"], "")])
def test_the_opencode_plugin_adds_the_briefing_to_a_tools_output(project, flags, added):
    repo = project({"package.json": '{"type": "module"}'})
    repo.call("pause")
    repo.write({"a.py": "def f():\n    pass\n"})
    init(repo, "opencode", *flags)
    script = """
        const hooks = await (await import("./.opencode/plugins/graphd.js")).Graphd({ directory: process.cwd() })
        const result = { output: "Written." }
        await hooks["tool.execute.after"]({ tool: "write", sessionID: "s", args: { filePath: "a.py" } }, result)
        process.stdout.write(result.output)
    """
    output = subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=repo.root, env=repo.env)
    assert output.decode().partition(" (")[0] == "Written." + added
