"""What the resolution cases cannot say about Python."""

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, graph_of, impact, tier

GEARS = """
class Low:
    def turn(self): ...
    def next(self): return High()
class High:
    def turn(self): ...
"""


def callers_of_high(code):
    return tier(impact(graph_of({"m.py": GEARS + code}), "m.py::High.turn"))


def test_deeply_nested_loops_are_each_read_once():
    loops = "".join(" " * depth + f"for item{depth} in items:\n" for depth in range(1, 41))
    body = " " * 41 + "gear.turn(); gear = High()\n"
    assert callers_of_high(f"def run(items):\n gear = Low()\n{loops}{body}") == {"m.py::run"}


def test_a_loop_whose_locals_all_depend_on_one_another_is_resolved():
    names = [f"gear{number}" for number in range(8)]
    steps = "".join(
        f"  if turn == '{name}':\n   {name} = ({' or '.join(names)}).next()\n   continue\n" for name in names
    )
    code = f"def run(turn):\n {' = '.join(names)} = Low()\n while True:\n  gear0.turn()\n{steps}"
    assert callers_of_high(code) == {"m.py::run"}


def test_a_change_to_a_column_affects_its_users_and_not_the_models():
    model = (
        "from django.db import models\nclass Check(models.Model):\n    owner = models.ForeignKey({})\n    label = 1\n"
    )
    users = """from m import Check
def reads(check: Check): return check.owner_id
def sets(): return Check(owner=1)
def other(check: Check): return Check(label=check.label)
"""
    graph = graph_of({"m.py": model.format("'Team'"), "use.py": users})
    diff = [ChangedFile("m.py", "modified", before=facts_of("m.py", model.format("'User'")), on_disk=True)]
    answer = ask(graph, detect, diff, Page())
    assert [symbol["id"] for symbol in answer["changed_symbols"]] == ["m.py::Check.owner"]
    assert tier(answer) == {"use.py::reads", "use.py::sets"}
