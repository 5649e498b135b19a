"""Worktrees, folders of repositories, and folders that are no project."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root

from tests.frontends.bank import BANK, FEE, HIGHER_FEE


@pytest.fixture
def checkouts(project):
    """The worktree lies inside the main checkout, as agents' worktrees often do."""
    main = project(BANK | {".gitignore": ".trees/\n"})
    main.git("worktree", "add", "-q", "-b", "side", ".trees/side")
    side = project(root=main.root / ".trees/side", git=False, start=False)
    side.env = main.env  # so that the daemon that a tool starts for it is stopped
    side.write(HIGHER_FEE)
    return main, side


def in_a_session(started_in, calls, **options):
    command = ["-P", "-m", "graphd", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=command, env=started_in.env, cwd=started_in.root)

    async def session():
        async with Client(server, **options) as client:
            return [(await client.call_tool(tool, arguments)).content[-1].text for tool, arguments in calls]

    return asyncio.run(session())


def test_a_tool_answers_for_the_checkout_that_it_is_told_of(checkouts):
    main, side = checkouts
    empty, by_root, by_path, inside, nowhere = in_a_session(
        main,
        [
            ("detect_changes", {}),
            ("detect_changes", {"root": ".trees/side/bank/fees.py", "format": "json"}),
            ("references", {"ids": [f"{side.root}/{FEE}"]}),
            ("find_symbols", {"root": "bank", "query": "fee"}),
            ("status", {"root": "no/such"}),
        ],
    )
    assert "No changes.\n" in empty and f"  {side.root}\n" in empty and empty.endswith(f"root: {main.root}\n")
    assert (json.loads(by_root)["root"], json.loads(by_root)["changed_files"]) == (str(side.root), ["bank/fees.py"])
    assert "bank/transfer.py:5" in by_path and by_path.endswith(f"root: {side.root}\n")
    assert FEE in inside and inside.endswith(f"root: {main.root}\n")
    assert "does not exist" in nowhere
    assert str(side.root) in main.run("changes").stdout


@pytest.mark.filterwarnings("ignore:.*roots")
def test_a_server_follows_the_roots_of_its_client(checkouts):
    main, side = checkouts

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=side.root.as_uri())])

    [text] = in_a_session(main, [("detect_changes", {})], list_roots_callback=roots, mode="legacy")
    assert "bank/fees.py" in text and text.endswith(f"root: {side.root}\n")


def test_a_home_directory_is_served_only_if_it_is_named(project, tmp_path):
    home = project({"a.py": "def f(): ...\n"}, git=False, start=False, root=tmp_path / "me")
    home.env["HOME"] = str(home.root)
    bank = project(BANK, start=False, root=home.root / "bank")
    bank.env = home.env
    refused = home.run("find", "f")
    assert refused.returncode == 1 and "home directory" in refused.stderr and "--root" in refused.stderr
    calls = [("find_symbols", {"query": "fee"}), ("find_symbols", {"query": "fee", "root": str(bank.root)})]
    without_a_root, with_a_root = in_a_session(home, calls)
    assert "home directory" in without_a_root and FEE in with_a_root
    assert "a.py::f" in home.run("find", "f", "--root", ".").stdout


REPOSITORIES = {
    "python": (
        {"pyproject.toml": "[project]\nname = 'coins'\n", "src/coins/__init__.py": "def mint(): ...\n"},
        {"use.py": "import coins\ndef go(): coins.mint()\n"},
    ),
    "typescript": (
        {"package.json": '{"name": "@x/coins", "main": "src/a.ts"}', "src/a.ts": "export function mint() {}\n"},
        {
            "package.json": '{"dependencies": {"@x/coins": "1"}}',
            "use.ts": 'import { mint } from "@x/coins"\nexport function go() { mint() }\n',
        },
    ),
    "go": (
        {"go.mod": "module x.test/coins\n", "a.go": "package coins\nfunc Xmint() {}\n"},
        {
            "go.mod": "module x.test/bank\nrequire x.test/coins v1.0.0\n",
            "use.go": 'package bank\nimport "x.test/coins"\nfunc go1() { coins.Xmint() }\n',
        },
    ),
    "rust": (
        {"Cargo.toml": '[package]\nname = "coins"\n', "src/lib.rs": "pub fn mint() {}\n"},
        {
            "Cargo.toml": '[package]\nname = "bank"\n[dependencies]\ncoins = "1"\n',
            "src/lib.rs": "fn go() { coins::mint() }",
        },
    ),
    "java": (
        {"src/main/java/coins/A.java": "package coins;\npublic class A { public static void mint() {} }\n"},
        {"src/main/java/bank/B.java": "package bank;\nclass B { void go() { coins.A.mint(); } }\n"},
    ),
}


def test_a_folder_of_repositories_is_one_graph_with_one_diff(project, tmp_path):
    top = tmp_path / "all"
    for language, (library, user) in REPOSITORIES.items():
        project(library, start=False, root=top / language / "coins")
        project(
            user | {".gitignore": "old/\n", "old/x.py": "def old(): ..."}, start=False, root=top / language / "bank"
        )
    whole = project(git=False, root=top)
    assert whole.fresh("detect_changes")["changed_files"] == []
    assert whole.fresh("find_symbols", query="old")["total"] == 0
    for language, (library, _) in REPOSITORIES.items():
        whole.write({f"{language}/coins/{path}": text.replace("mint", "coin") for path, text in library.items()})
    answer = whole.fresh("detect_changes")
    assert {use["file_path"].partition("/bank/")[0] for use in answer["broken"]} == REPOSITORIES.keys()
    assert whole.fresh("detect_changes", paths=["go", "java/bank"])["changed_files"] == ["go/coins/a.go"]
    assert whole.fresh("detect_changes", paths=["go/bnak"])["missing_paths"] == ["go/bnak"]

    late = project(
        {"a.py": "def f(): ...\n", ".gitignore": "old/\n", "old/x.py": "def old(): ..."}, start=False, root=top / "late"
    )
    late.write({"a.py": None})
    assert "late/a.py" in whole.fresh("detect_changes")["changed_files"]
    assert whole.fresh("find_symbols", query="old")["total"] == 0


def test_the_commands_for_references_dependencies_and_paths(project):
    bank = project(BANK | {"bank/any.py": "def pay(it):\n    return it.fee(1)\n", "jobs.yaml": "run: bank.fees.fee\n"})
    references = bank.run("references", "fee").stdout
    assert "bank/transfer.py:5:21 send calls bank/fees.py::fee  return amount + fee(amount)" in references
    assert "mentions in 1 file" in references
    assert FEE in bank.run("dependencies", "send").stdout
    way = bank.fresh("explain_path", source="tests/test_transfer.py", target=FEE)["path"]
    assert [(step["name"], step.get("line")) for step in way] == [("test_send", 5), ("send", 5), ("fee", None)]
    assert "tests/test_transfer.py:5 test_send calls: assert" in bank.run("path", "test_send", "fee").stdout
    assert "No chain" in bank.run("path", "fee", "send").stdout
    assert "unresolved: nothing" in bank.run("path", "nothing", "fee").stdout
