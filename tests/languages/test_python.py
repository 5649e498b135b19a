"""What the resolution cases cannot say about Python."""

from tests.graphs import graph_of, impact, tier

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
