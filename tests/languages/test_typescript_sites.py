"""The roles, call shapes and columns of TypeScript's and JavaScript's sites, and where their fields stand."""

import pytest

from graphd.facts.sites import CallShape
from tests.graphs import graph_of


def sites(source, name, path="a.tsx"):
    graph = graph_of({path: source})
    found = [site for use in graph.uses(graph.file(path), name) for site in use.sites.unpack()]
    return sorted(found, key=lambda site: (site.offset, site.column))


def placed_fields(source, path="a.ts"):
    graph = graph_of({path: source})
    fields = {symbol.name: graph.position(symbol) for symbol in graph.definitions(path) if symbol.kind == "field"}
    return {name: (place.name_line, place.name_column) for name, place in fields.items() if place.name_line}


@pytest.mark.parametrize(
    ("code", "role"),
    [
        ("log(box.item)", "read"),
        ("box.item.size = 1", "read"),
        ("box.item = 1", "write"),
        ("box.item += 1", "write"),
        ("box.item!++", "write"),
        ("box['item'] ??= 1", "write"),
        ("delete box.item", "write"),
        ("[box.item] = pair", "write"),
        ("({ first: box.item } = pair)", "write"),
        ("for (box.item of list) {}", "write"),
        ("const { item } = box", "match"),
        ("switch (size) { case box.item: }", "match"),
        ("box.item()", "call"),
        ("new box.item()", "construct"),
        ("return <box.item />", "construct"),
        ("class Part extends box.item {}", "implement"),
        ("class Part implements box.item {}", "implement"),
        ("const { item } = require('./box')", "import"),
    ],
)
def test_a_site_has_its_role_and_the_column_of_its_name(code, role):
    [site] = sites(f"export function go(box) {{\n{code}\n}}", "item")
    assert site.role == role
    assert site.column == code.index("'item'" if "'item'" in code else "item")


@pytest.mark.parametrize(
    ("code", "shape"),
    [
        ("make()", CallShape(0)),
        ("make(1, /* and */ { size: 2 },)", CallShape(2)),
        ("make(1, ...rest)", CallShape(1, spreads=True)),
        ("make(...rest, 1, ...rest)", CallShape(1, spreads=True)),
        ("make`${1} and ${2}`", CallShape(3)),
        ("await make<number>(1)", CallShape(1)),
        ("new make", CallShape(0)),
        ("new make(1, 2)", CallShape(2)),
        ("<box.make size={1} />", None),
        ("make.call(null, 1)", None),
    ],
)
def test_a_call_has_its_shape(code, shape):
    found = sites(f"function make() {{}}\nexport async function go(rest) {{ {code} }}", "make")
    [site] = [site for site in found if site.role != "fill"]
    assert site.shape == shape


def test_super_calls_the_base_class():
    source = "class Base {}\nclass Part extends Base { constructor() { super(1, 2) } }"
    assert {(site.role, site.shape) for site in sites(source, "Base")} == {("implement", None), ("call", CallShape(2))}


def test_declared_members_are_placed_and_made_up_ones_are_not():
    source = """class Box {
  size: number = 1
  static empty
  [key: string]: unknown
  constructor(private readonly lid: Lid) { this.inherited = 1 }
}
interface Lid { (): void; open?: boolean }
type Tag = { text: string }
enum Side { Left, Right = 2 }
const tools = { count: 0, run() {} }
"""
    assert placed_fields(source) == {
        "size": (2, 2),
        "empty": (3, 9),
        "lid": (5, 31),
        "open": (7, 26),
        "text": (8, 13),
        "Left": (9, 12),
        "Right": (9, 18),
        "count": (10, 16),
    }


def test_the_first_assignment_declares_a_field_in_javascript():
    source = "class Box {\n  constructor() { this.size = 1 }\n  grow() { this.size = 2 }\n}"
    assert placed_fields(source, "a.js") == {"size": (2, 23)}
