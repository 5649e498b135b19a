"""What Rust's cases cannot say."""

import pytest

from graphd.facts.language import TestCase as Selected
from graphd.facts.language import library_module
from graphd.languages.rust import RUST
from graphd.queries.dead_code import dead_code
from graphd.queries.ids import resolve_ids
from tests.cases import split_files
from tests.graphs import ask, export, graph_of, impact, positions, publish, tier

PACKAGE = '[package]\nname = "kit"\nedition = "2021"\n'


def symbols_of(source):
    return {entry["id"].partition("::")[2]: entry for entry in export(graph_of({"src/lib.rs": source}))["symbols"]}


def test_ids_and_kinds():
    symbols = symbols_of(
        "struct Box2 { side: u8 } enum Way { Up } union Bits { a: u8 } trait Act { type Out; fn act(&self); }\n"
        "type Pair = (u8, u8); const TOP: u8 = 1; static LOW: u8 = 0; const _: () = ();\n"
        "impl Box2 { const ONE: u8 = 1; fn new() { fn helper() {} } }\n"
        "impl<'a> Act for &'a Box2 { fn act(&self) {} }\n"
        'mod tests { fn adds() {} } macro_rules! twice { () => { fn made() {} } } extern "C" { fn native(); }\n'
    )
    assert {name: entry["kind"] for name, entry in symbols.items()} == {
        "": "file",
        **dict.fromkeys(["Box2", "Way", "Bits"], "class"),
        **dict.fromkeys(["Box2.side", "Way.Up", "Bits.a"], "field"),
        "Act": "interface",
        **dict.fromkeys(["Act.Out", "Pair"], "type"),
        **dict.fromkeys(["TOP", "LOW", "Box2.ONE"], "variable"),
        **dict.fromkeys(["Act.act", "Box2.new", "Box2.act"], "method"),
        **dict.fromkeys(["Box2.new.helper", "tests.adds", "twice", "native"], "function"),
    }


def test_a_symbol_starts_at_its_attributes_even_inside_a_macro():
    symbol = symbols_of("\ncfg_x! {\n    #[inline]\n    fn quick() {\n    }\n}\n")["quick"]
    assert (symbol["start_line"], symbol["end_line"]) == (3, 5)


@pytest.mark.parametrize(
    ("before", "after", "modified"),
    [
        ("#[derive(Clone)] struct A;", "#[derive(Copy)] struct A;", {"A": False}),
        ("struct A;\nimpl A { fn f() { 1 } }", "struct A;\nimpl A { fn f() { 2 } }", {"A.f": False}),
        ("fn f(a: u8) {}\nfn g() {}", "fn g() {}\n\nfn f(a: u16) {}", {"f": True}),
        ("struct A(u8);", "struct A(u8, u8);", {"A": True}),
    ],
)
def test_which_edits_modify_which_symbol(before, after, modified):
    def hashes(source):
        return {name: (at.text_hash, at.signature_hash) for name, at in positions("a.rs", source).items() if name}

    old, new = hashes(before), hashes(after)
    assert {name: old[name][1] != new[name][1] for name in old if old[name] != new[name]} == modified


WORKSPACE = split_files(f"""
--- a/Cargo.toml
{PACKAGE}[dependencies]
base = {{ path = "../base" }}
--- a/src/lib.rs
mod own;
fn go() {{ base::init(); own::init(); }}
--- a/src/own.rs
pub fn init() {{}}
--- base/Cargo.toml
[package]
name = "base"
--- base/src/lib.rs
pub fn init() {{}}
""")


def test_a_broken_manifest_is_reported_and_costs_only_its_dependencies():
    graph = graph_of(WORKSPACE)
    assert tier(impact(graph, "base/src/lib.rs::init")) == {"a/src/lib.rs::go"}
    publish(graph, {"a/Cargo.toml": "[package"})
    assert [path for path, _ in graph.problems()] == ["a/Cargo.toml"]
    assert not tier(impact(graph, "base/src/lib.rs::init"))
    assert tier(impact(graph, "a/src/own.rs::init")) == {"a/src/lib.rs::go"}


@pytest.mark.parametrize(
    "manifest",
    [
        "package = 1\nlib = []\nbin = 2\ndependencies = 'x'\ntarget = { a = 1 }\nworkspace = 1",
        PACKAGE + "workspace = '/'\n[lib]\npath = '/rust/std'\n[dependencies]\nbase = { path = '../../..' }",
    ],
)
def test_a_manifest_of_the_wrong_shape_does_no_harm(manifest):
    graph = graph_of({**WORKSPACE, "a/Cargo.toml": manifest})
    assert tier(impact(graph, "a/src/own.rs::init")) == {"a/src/lib.rs::go"}


@pytest.mark.parametrize(
    "body",
    [
        "(" * 3000 + "leaf()" + ")" * 3000,
        "leaf()" + ".next()" * 3000,
        "1 + " * 3000 + "leaf()",
        "if a {} else " * 3000 + "{ leaf() }",
        "m!(" * 1000 + "leaf()" + ")" * 1000,
        "mod a { " * 300 + "}" * 300 + " leaf()",
        "let " + "Some(" * 3000 + "a" + ")" * 3000 + " = leaf();",
        "let a = leaf();" + "let a = (a, a);" * 200,
        "leaf()" + ".map(|a| a.f(a, a))" * 60,
    ],
    ids=lambda body: body[:12],
)
def test_very_deep_code_keeps_its_calls(body):
    graph = graph_of({"src/lib.rs": f"fn leaf() {{}}\nfn deep() {{ {body} }}"})
    assert tier(impact(graph, "src/lib.rs::leaf")) == {"src/lib.rs::deep"}


def commands(graph, ids):
    symbols, _ = resolve_ids(graph, ids)
    return RUST.tests.commands(graph, [Selected(test, RUST.tests.test_name(graph, test)) for test in symbols])


def test_commands_select_each_crate_and_name_the_module():
    files = split_files(f"""
--- my kit/Cargo.toml
{PACKAGE}
--- my kit/src/lib.rs
mod outer {{ mod leaf; }}
--- my kit/src/outer/leaf.rs
mod tests {{ #[test] fn adds() {{}} #[tokio::test] async fn waits() {{}} }}
--- my kit/src/main.rs
#[test] fn r#loop() {{}}
--- my kit/tests/whole/main.rs
#[rstest] #[case(1)] fn sums(#[case] n: u8) {{}}
""")
    assert ask(graph_of(files), commands, ["adds", "waits", "loop", "sums"]) == [
        "cargo test '--manifest-path=my kit/Cargo.toml' --lib -- --exact outer::leaf::tests::adds"
        " outer::leaf::tests::waits",
        "cargo test '--manifest-path=my kit/Cargo.toml' --bin=kit -- --exact 'r#loop'",
        "cargo test '--manifest-path=my kit/Cargo.toml' --test=whole -- sums::",
    ]


def test_dead_code_spares_what_is_published_or_run_unnamed():
    files = split_files(f"""
--- Cargo.toml
{PACKAGE}
--- src/lib.rs
pub mod open;
mod closed;
pub use closed::lent;
--- src/open.rs
pub fn offered() {{}}
pub(crate) fn unused_in_crate() {{}}
#[inline] fn unused_inline() {{}}
#[no_mangle] extern "C" fn from_c() {{}}
#[derive(Deserialize)] pub struct Options {{ #[serde(default = "usual")] size: u8 }}
fn usual() -> u8 {{ 1 }}
impl Drop for Options {{ fn drop(&mut self) {{}} }}
#[test] fn checks() {{}}
--- src/closed.rs
pub fn lent() {{}}
pub fn unused_closed() {{}}
--- src/main.rs
fn main() {{}}
pub fn unused_in_binary() {{}}
""")
    found = {entry["name"] for entry in ask(graph_of(files), dead_code, None, 100, [])["dead_code"]}
    assert found == {"unused_in_crate", "unused_inline", "unused_closed", "unused_in_binary"}


def test_the_layout_can_be_asked_about_the_library():
    library = library_module("rust", "std").file
    assert ask(graph_of(WORKSPACE), RUST.layout.import_names, library) == ["std"]
