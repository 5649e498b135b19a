"""What the resolution cases cannot say about Go."""

import shlex

import pytest

from graphd.freshness.scope import in_scope
from graphd.languages import reader_for
from graphd.languages.go import constraints
from graphd.queries.changes import affected_tests
from graphd.queries.dead_code import dead_code
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.cases import split_files
from tests.graphs import ask, export, facts_of, finished, graph_of, impact, positions, tier

SHOP = """package shop

const Limit, floor = 10, 1

var _ = Limit

type Amount int
type Price = Amount
type Pricer interface {
	Price() Amount
}
type Cart[T any] struct {
	items []T
}

func (c *Cart[T]) Total(discount int) Amount {
	return 0
}

func init() {}
func init() {}
func Größe() {}
"""


def test_ids_and_kinds():
    symbols = export(graph_of({"a.go": SHOP}))["symbols"]
    assert {symbol["id"].removeprefix("a.go::"): symbol["kind"] for symbol in symbols} == {
        "a.go": "file",
        "Cart.items": "field",
        "Limit": "variable",
        "floor": "variable",
        "Amount": "type",
        "Price": "type",
        "Pricer": "interface",
        "Pricer.Price": "method",
        "Cart": "class",
        "Cart.Total": "method",
        "init": "function",
        "Größe": "function",
    }


@pytest.mark.parametrize(
    ("old", "new", "modified", "signature_changed"),
    [
        ("return 0", "return 1", {"Cart.Total"}, set()),
        ("discount int", "discount uint", {"Cart.Total"}, {"Cart.Total"}),
        ("items []T", "items []*T", {"Cart.items"}, {"Cart.items"}),
        ("Price() Amount", "Price(int) Amount", {"Pricer.Price"}, {"Pricer.Price"}),
        ("Amount int", "Amount int64", {"Amount"}, {"Amount"}),
        ("func init() {}\nfunc Größe() {}", "func Größe() {}\n\nfunc init() {}", set(), set()),
    ],
)
def test_an_edit_modifies_only_its_own_symbol(old, new, modified, signature_changed):
    def differing(column):
        before, after = positions("a.go", SHOP), positions("a.go", SHOP.replace(old, new))
        return {name for name in before if getattr(before[name], column) != getattr(after[name], column)}

    assert differing("text_hash") == modified
    assert differing("signature_hash") == signature_changed


@pytest.mark.parametrize(
    "code", ["type T struct{}", "const (a = 1; b = 2)\n", "var a, b = new([]int), new(f(1) + 2)\n"]
)
def test_valid_code_that_the_grammar_stumbles_on_is_no_syntax_error(code):
    assert not facts_of("a.go", f"package a\n{code}").syntax_errors


@pytest.mark.parametrize("code", ["func f() {", "func f() { g(1 }", "var a = new(1 +)", "func f() { x := }"])
def test_broken_code_is_reported_and_spares_the_code_before_it(code):
    text = f"package a\nfunc target() {{}}\nfunc user() {{ target() }}\n{code}\n"
    answer = impact(graph_of({"a.go": text}), "a.go::target")
    assert (tier(answer), answer["syntax_errors"]) == ({"a.go::user"}, ["a.go"])


@pytest.mark.parametrize(
    "body",
    [
        "_ = " + "(" * 3000 + "target()" + ")" * 3000,
        "_ = target()" + " + 1" * 5000,
        "_ = target()" + ".next()" * 3000,
        "{" * 2000 + "target()" + "}" * 2000,
        "_ = T" + "{" * 3000 + "target()" + "}" * 3000,
        "var _ " + "[]" * 3000 + "int = target()",
        "x0 := target()\n" + "".join(f"x{n + 1} := pair(x{n}, x{n})\n" for n in range(200)),
    ],
    ids=["brackets", "sum", "chain", "blocks", "literals", "types", "doubling"],
)
def test_very_deep_code_keeps_its_calls(body):
    graph = graph_of({"a.go": f"package a\nfunc target() int\nfunc user() {{\n{body}\n}}\n"})
    assert tier(impact(graph, "a.go::target")) == {"a.go::user"}
    assert export(graph)["edges"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("go 1.22\n", "no `module` line"),
        ("module a\nrequire (\n\tb v1.0.0\n", "block on line 2 is not closed"),
        ("module a\nreplace b ../b\n", "line 2 should read"),
        ('module "a\n', "line 1 has a quote"),
        ("module a\nrequire (\n<<<<<<< HEAD\n)\n", "line 3 is an unresolved merge conflict"),
    ],
)
def test_a_broken_manifest_is_reported_and_degrades_only_its_module(text, cause):
    files = {"bad/go.mod": text, "good/go.mod": "module example.com/good // fine\n\nrequire ()\n"}
    for name in ("bad", "good"):
        files[f"{name}/lib/lib.go"] = "package lib\nfunc Run() {}\nfunc own() { Run() }\n"
        files[f"{name}/main.go"] = f'package main\nimport "example.com/{name}/lib"\nfunc main() {{ lib.Run() }}\n'
    graph = graph_of(files)
    [(path, problem)] = graph.problems()
    assert path == "bad/go.mod"
    assert cause in problem
    assert tier(impact(graph, "good/lib/lib.go::Run")) == {"good/lib/lib.go::own", "good/main.go::main"}
    degraded = impact(graph, "bad/lib/lib.go::Run")
    assert tier(degraded) == {"bad/lib/lib.go::own"}
    assert [site["id"] for site in degraded["possible"][0]["sites"]] == ["bad/main.go::main"]


@pytest.mark.parametrize(
    ("header", "path", "tags"),
    [
        ("", "a_linux_arm64_test.go", ()),
        ("//go:build integration && !race\n", "a.go", ("integration",)),
        ("// +build slow,linux other\n// +build !other\n", "a.go", ("slow",)),
        ("//go:build go1.21 && (cgo || purego)\n", "a.go", ()),
        ("//go:build !unix\n", "a_linux.go", None),
        ("//go:build !windows\n", "windows.go", ()),
    ],
)
def test_the_tags_that_a_file_needs(header, path, tags):
    build = constraints.nearest_build(constraints.both(constraints.in_header(header), constraints.in_file_name(path)))
    assert (build and build.tags) == tags


def test_every_build_of_a_function_has_its_callers():
    files = {f"sync_{system}.go": "package a\nfunc sync() {}\n" for system in ("linux", "windows")}
    files["open.go"] = "package a\nfunc Open() { sync() }\n"
    files["pipe_linux.go"] = "package a\nfunc Pipe() { sync() }\n"
    graph = graph_of(files)

    def edges(symbol_id):
        return {user["name"]: user["edge"] for user in impact(graph, symbol_id)["by_depth"]["1"]}

    assert edges("sync_linux.go::sync") == {"Open": "calls", "Pipe": "calls"}
    assert edges("sync_windows.go::sync") == {"Open": "dispatch"}
    assert ask(graph, dead_code, None, 50, [])["dead_code"] == []


def test_an_unrelated_file_of_the_same_package_is_out_of_scope():
    unrelated = 'package lib\nimport "fmt"\nfunc Aside(s string) error { return fmt.Errorf(s) }\n'
    graph = graph_of(
        {
            "go.mod": "module m\n",
            "lib/aside.go": unrelated,
            "lib/run.go": 'package lib\nimport "fmt"\nfunc Run(s string) error { return fmt.Errorf(s) }\n',
            "main.go": 'package main\nimport "m/lib"\nfunc start() { lib.Run("") }\n',
        }
    )
    footprint = finished(graph, explain, ["lib/run.go::Run"], Page()).footprint()
    texts = [unrelated, unrelated + 'var _ = Run("")\n']
    lags = graph.lags(("lib/aside.go", reader_for("a.go").names(text.encode()), True) for text in texts)
    assert [in_scope(footprint, lag) for lag in lags] == [False, True]


TESTED = split_files("""
--- go.mod
module example.com/top
--- sum.go
package top

func Sum() int { return 1 }
--- sum_test.go
package top

import "testing"

func TestMain(m *testing.M) { Sum(); m.Run() }
func TestSum(t *testing.T) { Sum() }
func TestSumÜber(t *testing.T) { t.Run("a b", func(*testing.T) { Sum() }) }
func FuzzSum(f *testing.F) { Sum() }
func BenchmarkSum(b *testing.B) { Sum() }
func Testify(t *testing.T) { Sum() }
func ExampleSum_silent() { Sum() }
func ExampleSum() {
	Sum()
	// Output:
}
--- testdata/old_test.go
package old

import ("testing"; "example.com/top")

func TestOld(t *testing.T) { top.Sum() }
--- it's here/go.mod
module example.com/inner

require example.com/top v0.0.0
replace example.com/top => ../
--- it's here/db/db_test.go
//go:build integration

package db_test

import ("testing"; "example.com/top"; "github.com/stretchr/testify/suite")

type Rows struct{ suite.Suite }

func (*Rows) TestCount() { top.Sum() }
func TestAll(t *testing.T) { suite.Run(t, new(Rows)) }
""")


def test_tests_and_the_commands_that_run_them():
    answer = ask(graph_of(TESTED), affected_tests, ["sum.go::Sum"], None, 50)
    runs = {test["name"]: shlex.split(test["run"]) for test in answer["tests"]}
    assert runs.keys() - {"TestAll"} == {"TestSum", "TestSumÜber", "FuzzSum", "ExampleSum", "TestCount"}
    assert runs["TestSum"] == [".", "-run", "^TestSum$"]
    nested = ["-C", "./it's here", "-tags", "integration", "./db", "-run"]
    assert runs["TestCount"] == [*nested, "^TestAll$/^TestCount$"]
    top, inner = sorted(map(shlex.split, answer["commands"]), key=len)
    assert top[:-1] == ["go", "test", ".", "-run"]
    assert set(top[-1].split("|")) == {"^TestSum$", "^TestSumÜber$", "^FuzzSum$", "^ExampleSum$"}
    assert inner[:-1] == ["go", "test", *nested]


UNUSED = split_files("""
--- go.mod
module example.com/top
--- api.go
package top

func Published() {}
func forgotten() { forgotten() }
--- internal/store/store.go
package store

func Unreached() {}
--- cmd/main.go
package main

import "text/template"

type page struct{}
type orphan struct{}

var view = template.New("").Parse("{{ .Title }}")
var _ = checked()

func (page) Title() string { return "" }
func (page) String() string { return "" }
func (page) MarshalYAML() (any, error) { return nil, nil }
func (page) Spare() {}
func (orphan) spare() {}
func checked() int { return 0 }
func init() {}
func main() { view.Execute(nil, page{}) }

//export callback
func callback() {}
""")


def test_dead_code():
    def dead(files):
        answer = ask(graph_of(files), dead_code, None, 50, [])
        return {symbol["id"].partition("::")[2] for symbol in answer["dead_code"]}

    assert dead(UNUSED) == {"forgotten", "Unreached", "page.Spare", "orphan", "orphan.spare"}
    with_a_dependency = {**UNUSED, "go.mod": "module example.com/top\nrequire example.com/rpc v1.0.0\n"}
    assert "page.Spare" not in dead(with_a_dependency)
