"""The roles, call shapes and columns of Rust's sites, and the positions of its fields."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.facts.sites import CallShape
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, graph_of

PATH = "src/lib.rs"


def sites_of(source, name):
    """Each site of a name with its line, in the order of the source."""
    graph = graph_of({PATH: source})
    file = graph.file(PATH)
    sites = [site for use in graph.uses(file, name) for site in use.sites.unpack()]
    found = {(graph.line(file.symbols[site.holder].owner, site.offset), site.column): site for site in sites}
    return dict(sorted(found.items()))


def roles_of(source, name):
    return [site.role for site in sites_of(source, name).values()]


def fields_of(source):
    graph = graph_of({PATH: source})
    return {symbol.name: graph.position(symbol) for symbol in graph.file(PATH).symbols if symbol.kind == "field"}


@pytest.mark.parametrize(
    ("code", "roles"),
    [
        ("X = X;", ["write", "read"]),
        ("X += X;", ["write", "read"]),
        ("state::X = 1; state::X <<= 1;", ["write", "write"]),
        ("(a, [X, _]) = pair;", ["write"]),
        ("X.count = 1; X[0] = 1; *X = 1; table[X] = 1;", ["read"] * 4),
        ("match a { X => X, state::X | 0..=X => 0, _ if X => 0 }", ["match", "read", "match", "match", "read"]),
        ("let X(a) = b; let X { a, .. } = b; if let Some([X]) = a {}", ["match"] * 3),
        ("match a { X::Left => 1 }", ["read"]),
        ("matches!(X, X);", ["read", "match"]),
        ("X { a: 1 }; shapes::X::<u8> { ..base }; X(1);", ["construct", "construct", "call"]),
        ("use shapes::X; trait T: X {} impl X for u8 {} #[derive(X)] struct S;", ["import", *["implement"] * 3]),
    ],
)
def test_roles(code, roles):
    assert roles_of(f"fn go() {{ {code} }}", "X") == roles


def test_self_is_constructed_under_the_name_of_its_type():
    source = "struct Pin { at: u8 }\nimpl Pin {\n    fn new() -> Self { Self { at: 0 } }\n}"
    site = sites_of(source, "Pin")[3, 23]
    assert (site.role, site.shape) == ("construct", CallShape(keywords=("at",)))


@pytest.mark.parametrize(
    ("code", "shape"),
    [
        ("f()", CallShape(0)),
        ("f::<u8>(1, /* two */ 2,)", CallShape(2)),
        ("value.f(1)", CallShape(1)),
        ("Type::f(value, 1)", CallShape(2)),
        ("assert!(f(1, 2))", CallShape(2)),
        ("f(1, #[cfg(unix)] 2, 3)", CallShape(1, spreads=True)),
        ("f(1, 2 3)", CallShape(0, spreads=True)),
        ("f!(1, 2)", CallShape(0, spreads=True)),
        ("select! { a = f(1, 2) => {} }", CallShape(0, spreads=True)),
        ("macro_rules! m { ($a:expr) => { f(1, $a) } }", CallShape(2)),
        ("macro_rules! m { ($($a:expr),*) => { f($($a),*) } }", CallShape(0, spreads=True)),
        ("macro_rules! m { ($($a:expr),*) => { f(1 $(, $a)*) } }", CallShape(1, spreads=True)),
        ("macro_rules! m { ($($a:expr),*) => { $(f([$($a),*], $a);)* } }", CallShape(2)),
    ],
)
def test_call_shapes(code, shape):
    assert [site.shape for site in sites_of(f"fn go() {{ {code}; }}", "f").values()] == [shape]


def test_a_new_parameter_does_not_break_a_call_that_repeats_its_arguments():
    callers = "macro_rules! sum { ($($part:expr),*) => { add($($part),*) } }\nfn go() { add(1) }\n"
    before = facts_of(PATH, callers + "fn add(a: u8) {}")
    changed = ChangedFile(
        path=PATH, kind="modified", previous_path=None, before=before, after=None, on_disk=True, indexed=True
    )
    answer = ask(graph_of({PATH: callers + "fn add(a: u8, b: u8) {}"}), detect, [changed], Page())
    assert [entry["line"] for entry in answer["broken"]] == [2]


@pytest.mark.parametrize(
    "source",
    [
        "use a::{b, NAME as other};",
        "fn go() { a::b::NAME::<u8>(1); value\n    .NAME(); }",
        "fn go(a: &mut Vec<a::NAME>) -> <T as NAME>::Out { NAME::new() }",
        "fn go() { outer!(1, inner![NAME]); odd!(@ NAME => 1); matches!(a, b::NAME); }",
        'fn go() { println!("é {NAME}, and\n  then {NAME:?}"); }',
    ],
)
def test_a_site_is_at_its_name(source):
    lines = source.encode().split(b"\n")
    spelled = [
        (number, column)
        for number, line in enumerate(lines, 1)
        for column in range(len(line))
        if line.startswith(b"NAME", column)
    ]
    assert list(sites_of(source, "NAME")) == spelled


def test_fields_and_variants_are_placed():
    fields = fields_of(
        "struct Named {\n    pub r#type: u8,\n}\n"
        "struct Numbered(pub u8, String);\n"
        "enum Way {\n    Up,\n    To {\n        x: u8,\n    },\n}\n"
        "union Bits { raw: u8 }\n"
        "struct Unit;\n"
    )
    assert not fields.pop("Unit").name_line
    assert {name: (at.name_line, at.name_column, at.end_line) for name, at in fields.items()} == {
        "type": (2, 8, 2),
        "0": (4, 20, 4),
        "1": (4, 24, 4),
        "Up": (6, 4, 6),
        "To": (7, 4, 9),
        "x": (8, 8, 8),
        "raw": (11, 13, 11),
    }


def test_the_signature_of_a_member_is_its_type_or_its_payload():
    before = fields_of("struct S { a: u8, b: u8 } enum E { C(u8), D = 1 }")
    after = fields_of("struct S { a: u16, pub b: u8 } enum E { C(u8, u8), D = 2 }")
    assert {name for name in before if before[name].signature_hash != after[name].signature_hash} == {"a", "C"}


def test_a_deep_pattern_does_not_double_its_value_at_each_level():
    source = "fn go(a: Wrap) { let " + "Wrap(" * 200 + "b" + ")" * 200 + " = a; b.run(); }"
    assert roles_of(source, "run") == ["call"]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("    pub at", "    #[serde(skip)]\n    pub at", {"Pin.at"}),
        ("pub at", "at", {"Pin.at"}),
        ("at: u8", "at: u16", {"Pin.at", "Pin"}),
        ("(pub u8)", "(u8)", {"Id.0"}),
        ("Up = 1", "Up = 2", {"Way.Up"}),
        ("By(u8)", "By(u16)", {"Way.By"}),
        ("x: u8,", "x: u8, y: u8,", {"Way.To", "Way.To.y"}),
        ("Up = 1,", "Up = 1,\n    Down,", {"Way", "Way.Down"}),
    ],
)
def test_an_edit_of_a_field_changes_its_owner_only_where_making_that_changes(old, new, changed):
    source = (
        "struct Pin {\n    pub at: u8,\n    size: i8,\n}\nstruct Id(pub u8);\n"
        "enum Way {\n    Up = 1,\n    By(u8),\n    To { x: u8, },\n}\n"
    )
    diff = [ChangedFile(PATH, "modified", before=facts_of(PATH, source), on_disk=True)]
    answer = ask(graph_of({PATH: source.replace(old, new)}), detect, diff, Page())
    assert {symbol["id"].removeprefix(f"{PATH}::") for symbol in answer["changed_symbols"]} == changed
