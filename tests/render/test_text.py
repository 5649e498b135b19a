import random

import pytest

from graphd.render.briefing import render_briefing
from tests.render.answers import FRESH, LAGGING, changes, everything, impact, odd_text, render, symbol

IMPACT = "explain_change_impact"


def numbered(count, width=1):
    return [f"{'d' * width}/{number}.py" for number in range(count)]


def test_each_dependent_hangs_under_what_it_uses():
    assert (
        "fee\n"
        "├─ a.py:9 user1\n"
        "│  └─ a.py:9 user2\n"
        "│     └─ a.py:9 user3\n"
        "└─ b.py:9 user1\n"
        "   └─ b.py:9 user2\n"
        "      └─ b.py:9 user3\n"
    ) in render(IMPACT, impact(["a.py", "b.py"]), "text")


def test_a_dependent_whose_parent_is_on_another_page_is_still_shown():
    answer = impact(["a.py"])
    answer["by_depth"]["1"] = []
    assert "user1  at depth 1\n└─ a.py:9 user2\n" in render(IMPACT, answer, "text")


@pytest.mark.parametrize("width", [1, 60, 400, 5000])
@pytest.mark.parametrize("method, build", [(IMPACT, impact), ("detect_changes", changes)])
def test_text_is_bounded_and_counts_what_it_leaves_out(method, build, width):
    text = render(method, build(numbered(50, width), total=900), "text")
    shown = sum("─ " in line and line.endswith("user1") for line in text.splitlines())
    assert len(text) < 12_000
    assert f"{900 - shown} more at depth 1" in text


def test_a_raised_limit_shows_everything():
    text = render(IMPACT, impact(numbered(300)), "text")
    assert text.count("─ ") == 900 and "not shown" not in text


def test_a_lagging_answer_starts_with_its_label_files_and_remedy():
    lines = render(IMPACT, impact(["a.py"], label=LAGGING), "text").splitlines()
    assert (lines[0], lines[2], lines[3]) == ("relations: failed (1 files)", "  big.py", LAGGING["recovery_hint"])


def test_broken_uses_come_first():
    text = render("detect_changes", changes(["a.py"]), "text")
    assert text.index("  `fee` no longer exists.\n    a.py:9 user1  fee()") < text.index("changed symbols")


def test_names_cannot_drive_a_terminal_or_add_lines():
    generator = random.Random(1)
    plain = render("detect_changes", changes(["a.py"]), "text")
    for _ in range(200):
        answer = changes([odd_text(generator)], name=odd_text(generator))
        text = render("detect_changes", answer, "text")
        assert text.count("\n") == plain.count("\n")
        assert (text + render_briefing(answer)).replace("\n", "").isprintable()


def test_the_longest_briefing_fits_what_an_agent_accepts():
    paths = numbered(50, 500)
    answer = everything("d" * 500, 50)
    answer |= {"changed_files": paths, "syntax_errors": paths, "dead_code": answer["changed_symbols"]}
    assert len(render_briefing(answer)) < 10_000


def test_a_briefing_calls_nothing_dead_that_a_lagging_file_may_use():
    answer = changes(["a.py"]) | {"dead_code": [symbol("x.py", "_a"), symbol("x.py", "_b")]}
    assert render_briefing(answer | {"pending_unknown": ["x.py::_a"]}).endswith("dead code: x.py::_b")


def test_a_test_command_is_shown_whole_or_not_at_all():
    answer = {**FRESH, "tests": changes(["a.py"])["tests"], "total": 1, "unresolved": []}
    assert render("affected_tests", answer | {"commands": ["pytest a.py"]}, "text").endswith("\n  pytest a.py\n")
    assert "pytest" not in render("affected_tests", answer | {"commands": ["pytest" + " a.py" * 200]}, "text")


def test_symbols_of_one_name_head_their_trees_with_their_ids():
    answer = impact(["a.py", "b.py"])
    for entry, via in zip(answer["by_depth"]["1"], ["x.py::fee", "y.py::fee"], strict=True):
        entry["via"] = via
    assert "\nx.py::fee\n└─ a.py:9 user1\n" in render(IMPACT, answer, "text")


@pytest.mark.parametrize(
    "method, params, expected",
    [
        (
            "references",
            {"ids": "fee"},
            ["uses (80):", "  b.py:3:5 user0 calls a.py::fee  fee()", "  … 30 more not shown"],
        ),
        ("dependencies", {"ids": "fee"}, ["No uses."]),
        ("count_impact", {"ids": "fee"}, ["affected: 79 symbols (79 direct, 0 tests), 0 possible uses"]),
        ("symbol_at", {"path": "b.py", "line": 3, "column": 5}, ["inside: b.py:2 user0  function"]),
        ("file_symbols", {"path": "b.py"}, ["  b.py:2 user0  function", "  … 30 more not shown"]),
    ],
)
def test_the_queries_for_editors_have_text_too(project, method, params, expected):
    users = "".join(f"def user{number}():\n    fee()\n" for number in range(79))
    served = project({"a.py": "def fee(): ...\n", "b.py": "from a import fee\n" + users})
    lines = served.fresh(method, format="text", **params).splitlines()
    assert lines[0] == "relations: fresh (0 files)"
    assert set(expected) <= set(lines)


def test_a_limit_of_0_keeps_the_counts(project):
    served = project({"a.py": "def fee(): ...\ndef send():\n    fee()\n"})
    assert "affected: 1 symbol" in served.fresh(IMPACT, ids="fee", limit=0, format="text")
    assert "No symbol matches" not in served.fresh("find_symbols", query="fee", limit=0, format="text")


def test_a_daemon_with_a_failed_file_is_not_called_up_to_date(project):
    served = project({"a.py": "x = 1\n" * 9, "graphd.toml": "max_file_bytes = 50\n"})
    assert "indexed, with failures" in served.call("status", format="text")


def test_an_answer_with_everything_in_it_is_short_and_has_each_part():
    answer = everything("long/" * 90, 50)
    text, briefing = render("detect_changes", answer, "text"), render_briefing(answer)
    assert len(text) < 12_000 and len(briefing) < 10_000
    for part in ("broken uses", "suspects", "mention", "exposed", "could not be read"):
        assert f"\n{part}" in text and f"\n{part}" in briefing


def test_a_raised_limit_shows_every_mention_and_exposed_symbol():
    lists = everything("a", 60)
    for name in ("mentions", "exposed"):
        assert "a59.py" in render(IMPACT, impact(["b.py"]) | {"exposed_count": 60, name: lists[name]}, "text")
