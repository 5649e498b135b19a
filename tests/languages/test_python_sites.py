"""The roles, shapes and columns of Python's sites, and the places of its fields."""

import pytest

from graphd.facts.sites import CallShape
from tests.graphs import graph_of


def sites(text, name):
    graph = graph_of({"m.py": text})
    return [site for use in graph.uses(graph.file("m.py"), name) for site in use.sites.unpack()]


@pytest.mark.parametrize(
    ("code", "role"),
    [
        ("print(box.size)", "read"),
        ("box.size[0] = 1", "read"),
        ("box.size[0] += 1", "read"),
        ("box.size.unit = 1", "read"),
        ("@size\ndef decorated(): ...", "call"),
        ("box.size = 1", "write"),
        ("box.size += 1", "write"),
        ("size += 1", "write"),
        ("first, (box.size, *rest) = items", "write"),
        ("for box.size in items: ...", "write"),
        ("del box.other, box.size", "write"),
        ("def reset():\n    global size\n    size = 0", "write"),
        ("box.size()", "call"),
        ("class Big(box.size): ...", "implement"),
        ("from box import size", "import"),
        ("match box:\n    case Box(size=1): ...", "match"),
        ("match box:\n    case size(): ...", "match"),
        ("match box:\n    case Box.size: ...", "match"),
        ("match box:\n    case size.LARGE: ...", "read"),
        ("import box.size", "import"),
        ("from .box.size import unit", "import"),
        ("getattr(box, 'size')", "read"),
        ("def test_box(box, size: int): ...", "read"),
    ],
)
def test_a_site_has_its_role_and_the_column_of_its_name(code, role):
    [site] = sites(code + "\n", "size")
    last_line = [line for line in code.split("\n") if "size" in line][-1]
    assert (site.role, site.column) == (role, last_line.index("size"))


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ("", CallShape(0)),
        ("1,  # one\n 2", CallShape(2)),
        ("item for item in items", CallShape(1)),
        ("1, key=lambda item: item, reverse=True", CallShape(1, ("key", "reverse"))),
        ("1, *items.values(), 2", CallShape(2, spreads=True)),
        ("1, **options", CallShape(1, spreads_keywords=True)),
        ("key=1, *items, **options", CallShape(0, ("key",), True, True)),
        ("1, " * 12 + "key=2", CallShape(12, ("key",))),
        ("1, 2 3 ?", CallShape(0, (), True, True)),
    ],
)
def test_a_call_has_the_shape_of_its_arguments(arguments, shape):
    assert [site.shape for site in sites(f"run({arguments})\n", "run")] == [shape]


def test_calls_that_are_read_specially_have_shapes_too():
    text = """
T = TypeVar("T", bound=int)
class Box:
    @classmethod
    def make(cls):
        return cls(1, size=2)
Crate[int](3)
"""
    assert [site.shape for site in sites(text, "TypeVar")] == [CallShape(1, ("bound",))]
    assert [(site.role, site.shape) for site in sites(text, "Box")] == [("construct", CallShape(1, ("size",)))]
    assert [site.shape for site in sites(text, "Crate")] == [CallShape(1)]


def test_parameters_before_a_slash_are_passed_by_position_only():
    graph = graph_of({"m.py": "class Box:\n    def put(self, item, /, count, *, label, **more): ...\n"})
    [put] = [symbol for symbol in graph.definitions("m.py") if symbol.name == "put"]
    passing = [parameter.passing for parameter in graph.detail(put).parameters]
    assert passing == ["position_only", "position_only", "position", "keyword", "keywords"]


def test_declared_fields_are_placed_and_made_up_ones_are_not():
    text = """class Box(tuple[int, int]):
    size: int
    low, high = 1, 2
    def __init__(self):
        self.label: str = ""
        self.items = [
        ]
    def clear(self):
        self.items = []
"""
    graph = graph_of({"m.py": text})
    places = {field.name: graph.position(field)[:4] for field in graph.definitions("m.py") if field.kind == "field"}
    assert places == {
        "<items>": (0, 0, 0, 0),
        "size": (2, 2, 2, 4),
        "low": (3, 3, 3, 4),
        "high": (3, 3, 3, 9),
        "label": (5, 5, 5, 13),
        "items": (6, 7, 6, 13),
    }
