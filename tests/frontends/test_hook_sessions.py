"""What a session is told, and when. The hook runs in this process, with all the time that it needs."""

import signal
import time

import pytest

from graphd.frontends.hook import briefings, events
from graphd.frontends.hook.dialects import read_event
from graphd.frontends.hook.memory import visit_memory
from tests.frontends.bank import BANK, HIGHER_FEE, RENAMED_FEE
from tests.project import PATIENCE_SECONDS, Project, eventually

LEDGER = {"bank/ledger.py": "def post():\n    pass\n"}


class Agent:
    def __init__(self, made, session="one", root=None, **fields):
        self.root, self.fields = root, {"session_id": session, "cwd": str(made.root), **fields}

    def hook(self, name, seconds=PATIENCE_SECONDS, **fields):
        event = read_event({"hook_event_name": name, **self.fields, **fields})
        return events.respond(event, self.root, time.monotonic() + seconds) if event else ""

    def start(self, **fields):
        time.sleep(0.03)  # a real hook takes longer than this to start, and file times are coarse
        assert self.hook("SessionStart", **fields) == ""
        return self

    def shell(self, **fields):
        return self.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, **fields)

    def edited(self, path, **fields):
        return self.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(path)}, **fields)

    def stop(self, **fields):
        return self.hook("Stop", **fields)


@pytest.fixture
def children(monkeypatch):
    """The work that hooks leave to a child, for the test to run when it likes. Forking pytest is not safe."""
    waiting = []
    monkeypatch.setattr(briefings, "in_background", waiting.append)
    return waiting


@pytest.fixture
def served(project, monkeypatch, children):
    monkeypatch.setattr(briefings, "WAIT_SECONDS", PATIENCE_SECONDS / 2)
    monkeypatch.setattr(events, "_record_start", lambda ledger, deadline: events.survey(ledger))

    def make(*args, **options):
        made = project(*args, **options)
        monkeypatch.setenv("GRAPHD_HOME", str(made.home))
        return made

    return make


def test_a_shell_edit_is_briefed_once_and_again_when_it_changes(served):
    bank = served(BANK)
    agent = Agent(bank).start()
    assert agent.shell() == ""
    bank.write(HIGHER_FEE)
    assert "tests to run: tests/test_transfer.py" in agent.shell()
    bank.write(HIGHER_FEE)
    assert agent.shell() == ""
    bank.write(LEDGER)
    assert "post" in agent.edited("bank/ledger.py") and agent.shell() == ""
    bank.write(RENAMED_FEE)
    briefing = agent.shell()
    assert "broken uses" in briefing and "ledger" not in briefing
    bank.git("checkout", "bank/fees.py")
    assert agent.shell() == ""
    bank.git("mv", "bank/fees.py", "bank/costs.py")
    assert "bank/transfer.py:1" in agent.shell() and agent.shell() == ""


def test_a_session_answers_only_for_its_own_work(served):
    bank = served(BANK | {"bank/old.py": "def gone():\n    pass\n"})
    bank.write(RENAMED_FEE | {"bank/old.py": None})
    agent, other = Agent(bank).start(), Agent(bank, "other")
    bank.git("stash")
    bank.git("stash", "pop")
    bank.write({"bank/theirs.py": "def audit():\n    pass\n"})
    assert "audit" in other.edited("bank/theirs.py")
    assert agent.shell() == agent.stop() == ""

    bank.write(LEDGER)
    agent.start(source="compact")
    briefing = agent.stop()
    assert "changed: bank/ledger.py" in briefing and not any(word in briefing for word in ("fee", "gone", "audit"))
    assert agent.stop() == ""
    bank.write(HIGHER_FEE)
    assert agent.start(source="resume").stop() == ""
    assert "bank/fees.py::fee" in other.stop()  # with no start on record, the whole diff


def test_a_subagent_is_sent_on_only_for_what_it_changed(served):
    bank = served(BANK)
    parent, reader, writer = Agent(bank).start(), Agent(bank, agent_id="reader"), Agent(bank, agent_id="writer")
    bank.write(LEDGER)
    parent.shell()
    bank.write(RENAMED_FEE)
    writer.shell()
    bank.write({"bank/tidy.py": "def tidy():\n    pass\n"})
    tidy = Agent(bank, agent_id="tidy")
    assert tidy.edited("bank/tidy.py") and tidy.hook("SubagentStop") == reader.hook("SubagentStop") == ""
    briefing = writer.hook("SubagentStop")
    assert "broken uses" in briefing and "ledger" not in briefing and writer.hook("SubagentStop") == ""
    assert "broken uses" in parent.stop() and parent.stop() == ""


def test_one_tool_call_is_briefed_once_when_two_settings_files_run_the_hook(served):
    bank = served(BANK)
    bank.write(HIGHER_FEE)
    told = [bool(Agent(bank).edited("bank/fees.py", tool_use_id=call)) for call in "aab"]
    assert told == [True, False, True]


def test_a_missed_briefing_comes_with_the_next_hook(served, children):
    bank = served(BANK)
    agent = Agent(bank).start()

    def stalled(ask, *args):
        bank.process.send_signal(signal.SIGSTOP)
        try:
            return ask(*args, seconds=0.01)
        finally:
            bank.process.send_signal(signal.SIGCONT)

    bank.write(RENAMED_FEE)
    assert "could not check" in stalled(agent.edited, "bank/fees.py")
    assert stalled(agent.edited, "bank/fees.py") == stalled(agent.shell) == ""
    children[0]()
    bank.write(LEDGER)
    late = stalled(agent.edited, "bank/ledger.py").splitlines()
    assert late[:2] == ["relations: pending (1 files)", "a later hook will brief on: bank/ledger.py"]
    assert late[3] == "broken uses, to fix first"

    bank.write({"bank/made.py": "def by_a_shell():\n    pass\n"})
    assert stalled(agent.shell) == ""
    briefing = agent.edited("bank/__init__.py")
    assert briefing.startswith("relations: fresh") and "post" in briefing and "by_a_shell" in briefing
    assert agent.shell() == ""

    assert "could not check" in stalled(agent.edited, "bank/transfer.py")
    bank.write({"bank/fees.py": RENAMED_FEE["bank/fees.py"] + "\n"})
    stalled(agent.edited, "bank/fees.py")
    children[-1]()
    bank.write({"bank/transfer.py": BANK["bank/transfer.py"].replace("fee(", "charge(").replace("t fee", "t charge")})
    assert stalled(agent.edited, "bank/transfer.py") == ""  # what was prepared calls the mended file broken


@pytest.mark.parametrize("root", [None, "full", ":/app"])
def test_a_worktree_is_briefed_for_itself(served, root):
    bank = served({f"app/{name}" if root else name: text for name, text in BANK.items()}, start=False)
    top = bank.root / ".claude/worktrees/side"
    bank.git("worktree", "add", "-q", str(top))
    side = Project(top / "app" if root else top, bank.home).start()
    try:
        side.write(RENAMED_FEE)
        named = str(bank.root / "app") if root == "full" else root
        inside, outside = Agent(side, "inside", named), Agent(bank, "outside", named)
        assert inside.shell().startswith("relations: fresh (0 files)\nbroken uses")
        assert outside.edited(side.root / "bank/fees.py").splitlines()[1:3] == [
            f"root: {side.root}",
            "broken uses, to fix first",
        ]
        if not root:
            bank.start()
            assert f"root: {side.root}" in outside.stop()
    finally:
        side.stop()


def test_a_folder_of_repositories_is_briefed_as_one_but_a_home_directory_is_not(served, tmp_path, monkeypatch):
    top = tmp_path / "company"
    manifest = "[project]\nname = 'coins'\nversion = '1'\n"
    coins = served({"pyproject.toml": manifest, "coins.py": "def mint():\n    pass\n"}, start=False, root=top / "coins")
    served({"bank.py": "import coins\n\ncoins.mint()\n"}, start=False, root=top / "apps/bank")
    whole = served(git=False, root=top)
    agent = Agent(whole).start()
    coins.write({"coins.py": "def mint(metal):\n    pass\n"})
    assert "apps/bank/bank.py:3" in agent.shell(cwd=str(coins.root))
    monkeypatch.setenv("HOME", str(top))
    at_home = Agent(whole, "at home").start()
    assert at_home.edited("coins/coins.py") == at_home.stop() == ""


def test_a_real_start_records_what_it_found_and_starts_the_daemon(project):
    bank = project(BANK, start=False)
    bank.write(HIGHER_FEE)
    done = bank.run("hook", stdin='{"hook_event_name": "SessionStart", "session_id": "one"}')
    assert (done.stdout, done.stderr) == ("", "")
    assert eventually(lambda: visit_memory(bank.locations, "one").read().found).keys() == {"bank/fees.py"}
    assert bank.call("ping")
