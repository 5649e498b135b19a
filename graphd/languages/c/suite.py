"""Which files hold tests, and how CTest runs them."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages.c import manifests
from graphd.languages.c.includes import notes
from graphd.languages.paths import joined, upwards

_TEST_CODE: Final = re.compile(
    r"(?:^|/)(?:unit[_-]?)?[Tt]est(?:s|ing|suite)?/|(?:^|/)(?:tests?|tst)[_.-][^/]*$"
    r"|(?:[_.-](?:unit)?tests?|[a-z]Tests?)\.\w+$"
)
_SPECIAL: Final = re.compile(r"[\\^$.|?*+()\[\]]")


def is_test_code(path: str) -> bool:
    return bool(_TEST_CODE.search(path))


def _framework(files: Files, test: Declared) -> str:
    """Empty for a plain function, which a name can find."""
    own = notes(files, test.path)
    return own["framework"] if own and test.flags & UNREACHABLE == UNREACHABLE else ""


def test_name(files: Files, test: Declared) -> str:
    is_in_a_suite = _framework(files, test) == "googletest" and test.parent is not None
    return f"{test.parent.name}.{test.name}" if is_in_a_suite and test.parent else test.name


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    by_file: dict[str, list[TestCase]] = {}
    for test in tests:
        by_file.setdefault(test.symbol.path, []).append(test)
    patterns: dict[tuple[str, bool], list[str]] = {}
    filters: dict[tuple[str, bool], list[str]] = {}
    unrun: list[TestCase] = []
    for path, own in by_file.items():
        homes = [(above, files.notes(joined(above, manifests.CMAKE))) for above in upwards(posixpath.dirname(path))]
        lists: list[tuple[str, manifests.Lists]] = [(home, found) for home, found in homes if found is not None]
        if not any(found["has_tests"] for _, found in lists):
            unrun += own
            continue
        frameworks = {_framework(files, test.symbol) for test in own}
        is_discovered = "" not in frameworks and any(found["discovers_tests"] for _, found in lists)
        is_filtered = frameworks == {"googletest"} and not is_discovered
        key = lists[-1][0], is_filtered
        if is_discovered:
            patterns.setdefault(key, []).extend(_discovered(test, "googletest" in frameworks) for test in own)
        else:
            patterns.setdefault(key, []).extend([f"^{_escaped(name)}$" for name in _running(lists, path)] or ["."])
        filters.setdefault(key, []).extend(_filter(test.run) for test in own if is_filtered)
    lines: list[str | NoCommand] = [_command(key[0], patterns[key], filters[key]) for key in patterns]
    return lines + [NoCommand(unrun, "no CMakeLists.txt above them adds a test")] * bool(unrun)


def _escaped(name: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", name)


def _discovered(test: TestCase, is_googletest: bool) -> str:
    """Parameters and types stand before and after the name. CTest allows few groups in a pattern, so it has none."""
    if not is_googletest:
        return _escaped(test.run)
    suite, _, name = test.run.partition(".")
    return rf"{suite}[/0-9]*\.{name}$|{suite}[/0-9]*\.{name}[/<]"


def _filter(run: str) -> str:
    suite, _, name = run.partition(".")
    return f"{run}:*/{run}/*:*{suite}/*.{name}"


def _running(lists: Sequence[tuple[str, manifests.Lists]], path: str) -> list[str]:
    """The names of the tests whose programs are built from a file, as far as they are written out."""
    return [
        name
        for home, found in lists
        for target, sources in found["sources"].items()
        if any(joined(home, source) == path for source in sources)
        for name in found["tests"].get(target, ())
        if "$" not in name
    ]


def _command(project: str, patterns: Sequence[str], filters: Sequence[str]) -> str:
    build = shlex.quote(joined(project, "build"))
    chosen = "" if "." in patterns else f" -R {shlex.quote('|'.join(dict.fromkeys(patterns)))}"
    variable = f"GTEST_FILTER={shlex.quote(':'.join(filters))} " if filters else ""
    return (
        f"cmake -S {shlex.quote(project or '.')} -B {build} && cmake --build {build} && "
        f"{variable}ctest --test-dir {build} --output-on-failure --no-tests=error{chosen}"
    )
