import random

import pytest

from graphd.daemon.overlays import MAX_OVERLAYS
from graphd.protocol.errors import GraphdError
from tests.editors.bakery import BREAD, FILES, OVEN, OVEN_RENAMED, TOAST
from tests.graphs import export, graph_of
from tests.project import dependents, eventually, from_now

HEAT = "oven.py::heat"
CALLERS = {"oven.py::Oven.bake", "bread.py::loaf"}


def fresh(connection, method, **params):
    return connection.call(method, require_fresh=True, wait_deadline=from_now(30), **params)


def callers(connection):
    return dependents(fresh(connection, "explain_change_impact", ids=[HEAT]))


def pipelined(connection, *requests):
    """Sends them all before it reads, and gives the last one's result."""
    numbers = [connection.send(method, **params) for method, params in requests]
    replies = {number: (error, result) for _, number, error, result in (connection.receive() for _ in numbers)}
    assert not any(error for error, _ in replies.values()), replies
    return replies[numbers[-1]][1]


def test_an_overlay_is_private_and_goes_when_dropped(project):
    bakery = project(FILES)
    editor = bakery.connect()
    assert editor.call("set_overlay", path="till.py", text=TOAST) == {"path": "till.py", "state": "published"}
    assert callers(editor) == CALLERS | {"till.py::toast"}
    assert bakery.callers(HEAT) == CALLERS
    editor.call("drop_overlay", path="till.py")
    assert callers(editor) == CALLERS
    editor.call("set_overlay", path="till.py", text=TOAST)
    editor.close()
    assert callers(bakery.connect()) == CALLERS


def test_a_buffer_with_a_coding_line_gives_the_saved_files_result(project):
    text = "# coding: latin-1\nfrom oven import heat\ndef größe():\n    heat()\n"
    bakery = project(FILES)
    editor = bakery.connect()
    for typed in (text, text + "# latin-1 has no €\n"):
        editor.call("set_overlay", path="till.py", text=typed)
        assert callers(editor) == CALLERS | {"till.py::größe"}
    unsaved = fresh(editor, "export_graph")
    (bakery.root / "till.py").write_bytes((text + "# latin-1 has no ?\n").encode("latin-1"))
    saved = fresh(bakery.connect(), "export_graph")
    assert (unsaved["symbols"], unsaved["edges"]) == (saved["symbols"], saved["edges"])


def test_overlay_text_never_reaches_the_state_folder(project):
    bakery = project(FILES)
    bakery.connect().call("set_overlay", path="till.py", text="def secret_recipe(): ...\n")
    bakery.write({"bun.py": "def public_recipe(): ...\n"})
    bakery.settle()
    bakery.stop()
    stored = b"".join(path.read_bytes() for path in bakery.home.rglob("*") if path.is_file())
    assert b"public_recipe" in stored
    assert b"secret_recipe" not in stored


def test_a_request_reflects_the_edits_before_it_or_is_labelled(project):
    editor, chance = project(FILES).connect(), random.Random(7)
    complete = 0
    for number in range(60):
        texts = [TOAST.replace("toast", f"toast_{number}_{key}") for key in range(chance.randint(1, 4))]
        requests = [("set_overlay", {"path": "till.py", "text": text}) for text in texts]
        expected = CALLERS | {f"till.py::toast_{number}_{len(texts) - 1}"}
        if chance.random() < 0.3:
            requests.insert(at := chance.randint(0, len(texts)), ("drop_overlay", {"path": "till.py"}))
            expected = CALLERS if at == len(texts) else expected
        patience = chance.choice([{}, {"wait_deadline": from_now(-1)}])
        answer = pipelined(editor, *requests, ("explain_change_impact", {"ids": [HEAT], **patience}))
        if answer["complete"]:
            complete += 1
            assert dependents(answer) == expected
        else:
            assert answer["pending_files"] == ["till.py"]
    assert complete


def test_only_what_can_change_the_answer_lags(project):
    bakery = project(FILES)
    editor = bakery.connect()
    question = "explain_change_impact", {"ids": [HEAT], "wait_deadline": from_now(-1)}
    assert pipelined(editor, ("set_overlay", {"path": "till.py", "text": "x = 1\n"}), question)["complete"]
    bakery.call("pause")
    bakery.write({"till.py": TOAST, "bun.py": TOAST})
    assert editor.call("explain_change_impact", ids=[HEAT])["pending_files"] == ["bun.py"]
    editor.call("drop_overlay", path="till.py")
    assert editor.call("explain_change_impact", ids=[HEAT])["pending_files"] == ["bun.py", "till.py"]


def test_an_overlay_of_a_file_that_is_no_code_is_searched(project):
    editor = project(FILES).connect()
    assert editor.call("set_overlay", path="jobs.yaml", text="\ncall: oven.heat\n")["state"] == "published"
    [mentioned] = editor.call("explain_change_impact", ids=[HEAT], require_fresh=True)["mentions"]
    assert [(site["file_path"], site["line"]) for site in mentioned["sites"]] == [("jobs.yaml", 2)]
    assert editor.call("count_impact", ids=[HEAT])["mention_count"] == 1
    editor.call("drop_overlay", path="jobs.yaml")
    assert editor.call("explain_change_impact", ids=[HEAT])["mentions"] == []


def test_an_overlay_counts_only_where_the_saved_file_would(project):
    files = {"build/old.py": "", "graphd.toml": 'exclude = ["vendor/"]\n'}
    editor = project(FILES | files).connect()
    for path in ("build/old.py", "build/new.py", "vendor/new.py", "logo.png"):
        assert editor.call("set_overlay", path=path, text=TOAST)["state"] == "ignored"
    assert editor.call("set_overlay", path="new/toast.py", text=TOAST)["state"] == "published"
    assert callers(editor) == CALLERS | {"new/toast.py::toast"}


def test_an_oversize_overlay_is_labelled_until_it_is_mended(project):
    editor = project(FILES | {"graphd.toml": "max_file_bytes = 2000\n"}).connect()
    assert editor.call("set_overlay", path="till.py", text=TOAST + "#" * 2000)["state"] == "failed"
    answer = editor.call("explain_change_impact", ids=[HEAT])
    assert (answer["graph_freshness"], answer["pending_files"]) == ("failed", ["till.py"])
    assert "max_file_bytes" in answer["recovery_hint"]
    editor.call("set_overlay", path="till.py", text=TOAST)
    assert "till.py::toast" in callers(editor)


def test_bad_overlays_are_refused(project):
    paths = [f"crumbs/{number}.py" for number in range(MAX_OVERLAYS)]
    editor = project(FILES | dict.fromkeys(paths, "")).connect()
    with pytest.raises(GraphdError, match=r"`path`.*is not in"):
        editor.call("set_overlay", path="../outside.py", text="")
    for path in paths:
        editor.call("set_overlay", path=path, text="")
    with pytest.raises(GraphdError, match=r"no room for till\.py"):
        editor.call("set_overlay", path="till.py", text="")
    assert editor.call("set_overlay", path=paths[0], text="x = 1\n")["state"] == "published"


@pytest.mark.parametrize("scope", ["all", "unstaged"])
def test_the_diff_is_that_of_the_overlays(project, scope):
    bakery = project(FILES)
    bakery.write({"bread.py": BREAD + "x = 1\n", "till.py": None})
    editor = bakery.connect()
    texts = {
        "oven.py": OVEN_RENAMED,
        "bread.py": "\ufeff" + BREAD.replace("\n", "\r\n"),
        "till.py": FILES["till.py"] + "y = 2\n",
        "test_bread.py": FILES["test_bread.py"],
        "new/bun.py": "def bun(): ...\n",
        "build/bun.py": "def bun(): ...\n",
    }
    edits = [("set_overlay", {"path": path, "text": text}) for path, text in texts.items()]
    answer = pipelined(editor, *edits, ("detect_changes", {"scope": scope, "require_fresh": True}))
    kinds = {each["path"]: each["change_kind"] for each in answer["file_changes"]}
    assert kinds == {"oven.py": "modified", "till.py": "modified", "new/bun.py": "added"}
    assert {(each["file_path"], each["line"]) for each in answer["broken"]} == {("bread.py", 1), ("bread.py", 6)}
    brief = fresh(editor, "detect_changes", scope=scope, dependents=False)
    assert brief["changed_symbols"] == answer["changed_symbols"]
    assert "broken" not in brief
    with pytest.raises(GraphdError, match="needs the format json"):
        editor.call("detect_changes", dependents=False, format="text")
    assert fresh(editor, "detect_changes", scope="staged")["changed_files"] == []
    assert fresh(editor, "detect_changes", scope=scope, paths=["new"])["changed_files"] == ["new/bun.py"]
    assert bakery.fresh("detect_changes")["changed_files"] == ["bread.py", "till.py"]


def test_an_overlay_keeps_a_moved_file_in_place(project):
    bakery = project(FILES)
    bakery.git("mv", "oven.py", "stove.py")
    editor = bakery.connect()
    editor.call("set_overlay", path="oven.py", text=OVEN)
    assert fresh(editor, "detect_changes")["file_changes"] == [{"path": "stove.py", "change_kind": "added"}]


def test_a_subscriber_hears_of_publishes_and_failures(project):
    bakery = project(FILES | {"graphd.toml": "max_file_bytes = 2000\n"})
    listener = bakery.connect()
    generation = listener.call("subscribe")["generation"]
    bakery.connect().call("set_overlay", path="oven.py", text="")
    bakery.write({"till.py": TOAST})
    kind, method, [news] = listener.receive()
    assert (kind, method, news["paths"], news["path_count"]) == (2, "published", ["till.py"], 1)
    assert news["generation"] > generation
    bakery.write({"big.py": "#" * 3000})
    [news] = eventually(lambda: (message := listener.receive())[1] == "failed" and message[2])
    assert news["path"] == "big.py"
    assert "3,000 bytes" in news["error"]


def test_overlays_on_a_changing_disk_give_the_graph_of_those_texts(project):
    bakery, chance = project(FILES), random.Random(3)
    editor, disk, buffers = bakery.connect(), dict(FILES), {}
    paths = ["oven.py", "bread.py", "till.py", "oven/__init__.py", "shop/toast.py"]
    texts = [OVEN, OVEN_RENAMED, BREAD, TOAST, "from bread import *\n", "def heat(:\n"]
    for _ in range(80):
        requests = []
        for path in chance.choices(paths, k=3):
            text = chance.choice([*texts, None, None])
            if chance.random() < 0.5:
                bakery.write({path: text} if text or disk.get(path) else {})
                disk[path] = text
            elif text:
                requests.append(("set_overlay", {"path": path, "text": text}))
                buffers[path] = text
            else:
                requests.append(("drop_overlay", {"path": path}))
                buffers.pop(path, None)
        answer = pipelined(editor, *requests, ("export_graph", {"require_fresh": True, "wait_deadline": from_now(30)}))
        expected = export(graph_of({path: text for path, text in (disk | buffers).items() if text}))
        assert {key: answer[key] for key in expected} == expected
