"""Generated Python, TypeScript, Go and Rust cost in line with their size. Work is counted in calls, at two sizes."""

import cProfile
import pstats

import pytest
import tree_sitter_rust
from tree_sitter import Language, Parser

from graphd.facts.diff import ChangedFile
from graphd.graph.limits import MANY_CALLS
from graphd.languages.kit.finder import Finder
from graphd.languages.typescript import conditions
from graphd.queries.changes import affected_tests, detect
from graphd.queries.dead_code import dead_code
from graphd.queries.page import Page
from tests.graphs import ask, export, facts_of, graph_of, impact, publish, tier

CARGO = {"Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n'}
TRAIT = "pub trait Hit { fn hit(&self); }\n"


def lines(text, count):
    return "".join(text.replace("@", str(number)) + "\n" for number in range(count))


def each(path, text, count):
    return {path.replace("@", str(number)): text.replace("@", str(number)) for number in range(count)}


def find_dead_code(files):
    return ask(graph_of(files), dead_code, None, 10, ())["total"]


def break_calls(files, path, old, new):
    graph = publish(graph_of(files), {path: files[path].replace(old, new)})
    changed = ChangedFile(path, "modified", before=facts_of(path, files[path]), on_disk=True)
    return ask(graph, detect, [changed], Page(depth=3, limit=10))["broken_count"]


def barrel_of_barrels(count):
    files = each("d@/m.ts", "export function f@() {}\nfunction unused() {}", count)
    files |= each("d@/index.ts", "export * from './m'", count)
    files |= each("u@.ts", "import { f@ } from './all'\nf@()", count)
    return find_dead_code(files | {"all.ts": lines("export * from './d@'", count)})


def typed_members(count):
    members = lines("p@: A = new A()\nm@() { this.p@.hit() }", count)
    files = {"a.ts": "export class A { hit() {} }", "b.ts": f"import {{ A }} from './a'\nclass B {{\n{members}}}"}
    return break_calls(files, "a.ts", "hit()", "hit(times: number)")


def packages_with_one_type_name(count):
    text = "package p\ntype S struct{}\nfunc (S) Hit() {}\nfunc use(s S) { var w struct{ S }; w.Hit() }\n"
    return impact(graph_of(each("p@/s.go", text, count) | {"go.mod": "module m\n"}), "p0/s.go::S.Hit")["total_affected"]


def modules_with_one_type_name(count):
    text = "use crate::Hit;\nstruct S;\nimpl Hit for S { fn hit(&self) {} }\nfn f(s: S) { s.hit() }\n"
    files = CARGO | each("src/m@.rs", text, count) | {"src/lib.rs": TRAIT + lines("mod m@;", count)}
    return break_calls(files, "src/lib.rs", "&self", "&self, times: u8")


def prelude_of_globs(count):
    top = TRAIT + "pub struct A;\nimpl Hit for A { fn hit(&self) {} }\n" + lines("mod m@;\npub use m@::*;", count)
    files = CARGO | each("src/m@.rs", "use super::*;\npub fn f@(a: A) { a.hit(); missing() }\n", count)
    return break_calls(files | {"src/lib.rs": top}, "src/lib.rs", "&self", "&self, times: u8")


def chain_of_routes(count):
    links = lines('.route("/r@", web::get().to(h)).service(web::scope("/s@").service(h))', count)
    return len(facts_of("a.rs", f"use actix_web::web;\nfn f() {{ App::new(){links}; }}").wiring)


def calls_of(job, count):
    facts_of.cache_clear()
    profile = cProfile.Profile()
    assert profile.runcall(job, count)
    return pstats.Stats(profile).total_calls


def fields_given_by_keyword(count):
    keywords = ", ".join(f"v{number}=1" for number in range(count))
    text = f"import dataclasses\n@dataclasses.dataclass\nclass C:\n{lines('    v@: int', count)}C({keywords})\n"
    return len(export(graph_of({"a.py": text}))["edges"]) > count


def guarded_uses(count):
    guarded = "    if hasattr(c, 'a@'): c.a@\n    try: c.b@\n    except AttributeError: pass"
    return find_dead_code({"a.py": f"def f(c):\n{lines(guarded, count)}"})


NAMESAKES = "class C@:\n    def __init__(self): log()\n    def read(self, other): other.read(1)"


def namesakes_in_one_file(count):
    files = {"a.py": f"def log(): ...\n{lines(NAMESAKES, count)}"}
    return impact(graph_of(files), "a.py", limit=5)["possible"], break_calls(files, "a.py", "other)", "other, more)")


def namesakes_in_many_files(count):
    return find_dead_code(each("m@.py", f"{NAMESAKES}\nC@().read(1)\ndef unused@(): ...", count))


def names_in_strings(count):
    listed = lines("'f@',", count)
    files = {"a.py": f"def log(): ...\n{lines('def f@(): log()', count)}__all__ = [{listed}]\n"}
    files["test_a.py"] = "import a\ndef test_it(): a.f0()\n"
    return ask(graph_of(files), affected_tests, ["a.py::log"], None, 5)["tests"]


def ducks(count):
    """Namesakes, and as many calls that may mean any of them."""
    duck = "from base import Base\nclass Duck@(Base):\n    def quack(self): ...\ndef listen@(duck): duck.quack()\n"
    return each("d@.py", duck, count) | {"base.py": "class Base:\n    def quack(self): ...\n"}


def dead_ducks(count):
    return find_dead_code(ducks(4 * count))


def ducks_under_test(count):
    files = ducks(4 * count) | {"test_a.py": "import d0\ndef test_it(duck): d0.listen0(duck)\n"}
    return ask(graph_of(files), affected_tests, ["base.py::Base.quack"], None, 5)["tests"]


INTERFACE_AND_TYPE = """package m
type I@ interface { Close(); Read@() }
type S@ struct{}
func (S@) Close() {}
func (S@) Read@() {}
"""


def interfaces_with_one_method_in_common(count):
    return len(export(graph_of(each("s@.go", INTERFACE_AND_TYPE, count)))["edges"])


@pytest.mark.parametrize(
    "job",
    [
        fields_given_by_keyword,
        guarded_uses,
        namesakes_in_one_file,
        namesakes_in_many_files,
        names_in_strings,
        dead_ducks,
        ducks_under_test,
        interfaces_with_one_method_in_common,
        barrel_of_barrels,
        typed_members,
        packages_with_one_type_name,
        modules_with_one_type_name,
        prelude_of_globs,
        chain_of_routes,
    ],
)
def test_four_times_the_code_is_four_times_the_work(job):
    job(1)  # loads the modules
    assert calls_of(job, 100) < 4.6 * calls_of(job, 25)


@pytest.mark.parametrize("count", [3, MANY_CALLS])
def test_one_living_call_keeps_every_namesake_alive(count):
    def dead_quacks(files):
        return sum(one["name"] == "quack" for one in ask(graph_of(files), dead_code, None, 1000, ())["dead_code"])

    files = each("d@.py", "class Duck@:\n    def quack(self): ...\ndef listen@(duck): duck.quack()\n", count)
    assert dead_quacks(files) == count
    assert dead_quacks(files | {"main.py": "import d2\nd2.listen2(input())\n"}) == 0


@pytest.mark.parametrize("count", [3, 40])
def test_a_type_implements_the_same_interfaces_however_many_others_there_are(count):
    more = """package m
type Closer interface { Close() }
type Heir struct { S0 }
func (Heir) Read2() {}
type Half struct{}
func (Half) Close() {}
"""
    edges = export(graph_of(each("s@.go", INTERFACE_AND_TYPE, count) | {"more.go": more}))["edges"]

    def implemented_by(method):
        return {edge["target"] for edge in edges if edge["source"] == method and edge["kind"] == "overrides"}

    assert implemented_by("s0.go::S0.Close") == {"more.go::Closer.Close", "s0.go::I0.Close", "s2.go::I2.Close"}
    assert implemented_by("more.go::Half.Close") == {"more.go::Closer.Close"}


def test_only_so_many_tests_of_values_are_kept_in_mind(monkeypatch):
    sizes, leave_branch = [], conditions.leave_branch
    monkeypatch.setattr(
        conditions, "leave_branch", lambda context, before: sizes.append(len(before)) or leave_branch(context, before)
    )
    guards = lines("const x@ = get(); if (!(x@ instanceof A)) return; x@.hit()", 300)
    graph = graph_of({"a.ts": f"class A {{ hit() {{}} }}\nfunction f(get) {{\n{guards}}}"})
    answer = impact(graph, "a.ts::A.hit")
    assert max(sizes) == conditions.MAX_NARROWED and tier(answer) == {"a.ts::f"} and not answer["possible"]


def test_each_else_if_of_go_sees_what_the_earlier_ones_declared():
    arms = lines("} else if x@ := x; x@ != nil { x0.Hit(); if y := x@; true { y.Hit() }", 500)
    text = f"package m\ntype A struct{{}}\nfunc (*A) Hit() {{}}\nfunc f(x *A) {{ if false {{\n{arms}}}}}"
    answer = impact(graph_of({"a.go": text}), "a.go::A.Hit")
    assert tier(answer) == {"a.go::f"} and not answer["possible"]


def test_a_deep_tree_is_searched_as_tree_sitter_does():
    source = b"fn f() { a" + b'.get("/x", |y| y)\n' * 200 + b"; }"
    root = Parser(Language(tree_sitter_rust.language())).parse(source).root_node
    finder = Finder(root)
    assert finder._is_deep
    for start in range(0, len(source) - 3, 7):
        for end in (start + 1, start + 3):
            node = finder.spanning(start, end)
            assert node == root.descendant_for_byte_range(start, end) and finder.parent(node) == node.parent
            assert finder.spanning(start, end, named=True) == root.named_descendant_for_byte_range(start, end)


def test_a_call_through_too_many_wrappers_is_possible():
    wrappers = "".join(
        f"struct W{n};\nimpl std::ops::Deref for W{n} {{ type Target = W{n + 1}; }}\nfn use{n}(w: W{n}) {{ w.hit() }}\n"
        for n in range(9)
    )
    graph = graph_of(CARGO | {"src/lib.rs": wrappers + "struct W9;\nimpl W9 { fn hit(&self) {} }\n"})
    answer = impact(graph, "src/lib.rs::W9.hit")
    assert len(tier(answer)) + sum(group["total"] for group in answer["possible"]) == 9


def test_the_tests_in_a_module_named_tests_are_run():
    files = {
        "src/lib.rs": "pub fn f() {}\n#[cfg(test)]\nmod tests;\n",
        "src/tests.rs": "#[test]\nfn t() { crate::f() }",
    }
    answer = ask(graph_of(CARGO | files), affected_tests, ["src/lib.rs::f"], None, 5)
    assert [test["id"] for test in answer["tests"]] == ["src/tests.rs::t"]


def test_every_possible_use_is_counted_however_many_namesakes_share_it():
    others = lines("def outer@():\n    def read(): ...", 30) + "class Late:\n    write = 1\ndef use(x): x.write\n"
    answer = impact(graph_of({"a.py": others + lines(NAMESAKES, 30)}), "a.py")
    assert {group["name"]: group["total"] for group in answer["possible"]} == {"read": 30, "write": 1}
