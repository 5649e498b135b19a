"""Where inference gives up, what it leaves is still shown."""

import pytest

from graphd.graph.limits import MAX_INFERENCE_DEPTH
from tests.graphs import graph_of, impact, tier

LENGTH = MAX_INFERENCE_DEPTH + 10
LAST = LENGTH - 1


def shown(files, symbol):
    answer = impact(graph_of(files), symbol, depth=1)
    return tier(answer) | {site["id"] for group in answer["possible"] for site in group["sites"]}


def chain(name, link):
    return {name.format(number): link.format(number - 1) for number in range(1, LENGTH)}


@pytest.mark.parametrize(
    ("link", "use"),
    [
        ("from r{} import target", "from r{} import target\ndef use(): target()"),
        ("from r{} import *", "from r{} import *\ndef use(): target()"),
        ("from r{} import target", "import r{} as last\ndef use(): last.target()"),
        ("from r{} import target", "from r{} import target as goal\ndef use(): goal()"),
    ],
)
def test_a_python_caller_behind_a_long_chain_of_re_exports(link, use):
    files = {"r0.py": "def target(): ...", **chain("r{}.py", link), "use.py": use.format(LAST)}
    assert shown(files, "r0.py::target") == {"use.py::use"}


@pytest.mark.parametrize("link", ["export {{ target }} from './r{}'", "export * from './r{}'"])
def test_a_typescript_caller_behind_a_long_chain_of_re_exports(link):
    use = f"import {{ target }} from './r{LAST}'\nexport function use() {{ target() }}"
    files = {"r0.ts": "export function target() {}", **chain("r{}.ts", link), "use.ts": use}
    assert shown(files, "r0.ts::target") == {"use.ts::use"}


def test_a_rust_caller_behind_a_long_chain_of_re_exports():
    modules = "".join(f"mod r{number} {{ pub use crate::r{number - 1}::target; }}\n" for number in range(1, LENGTH))
    code = f"mod r0 {{ pub fn target() {{}} }}\n{modules}fn go() {{ r{LAST}::target() }}"
    assert shown({"Cargo.toml": "[package]\nname = 'a'", "src/lib.rs": code}, "r0.target") == {"src/lib.rs::go"}


def test_callers_above_and_below_a_long_chain_of_bases():
    files = {
        "c0.py": "class A:\n  def __init__(self): ...\n  def hit(self): ...\n  def rare(self): ...\n"
        "  def use(self): self.hit()",
        **chain("c{}.py", "import c{0}\nclass A(c{0}.A):\n  def hit(self): ..."),
        "use.py": f"from c{LAST} import A\ndef make(): A()\ndef call(a: A): a.rare()",
    }
    assert "c0.py::A.use" in shown(files, f"c{LAST}.py::A.hit")
    assert "use.py::call" in shown(files, "c0.py::A.rare")
    assert "use.py::make" in shown(files, "c0.py::A.__init__")


def test_a_method_that_is_only_handed_on_from_an_unknown_receiver():
    files = {"a.py": "class Job:\n  def finish(self): ...", "b.py": "def go(job): later(job.finish)"}
    assert shown(files, "Job.finish") == {"b.py::go"}


def test_a_constant_that_a_librarys_object_may_pass_on():
    files = {"conf.py": "RATE = 1", "b.py": "from django.conf import settings\ndef go(): settings.RATE"}
    assert shown(files, "RATE") == {"b.py::go"}


def test_a_constant_in_capitals_behind_an_alias_that_only_a_bundler_knows():
    use = "import { RATE as rate } from '~core/a'\nexport function go() { return rate }"
    assert "b.ts::go" in shown({"a.ts": "export const RATE = 1", "b.ts": use}, "a.ts::RATE")
