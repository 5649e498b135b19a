"""The settings and set-up files of test runners, and their manual mocks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import normpath, splitext
from typing import Final

from graphd.facts.definitions import FIXTURE
from graphd.facts.language import Module
from graphd.frameworks.files.namings import word_of
from graphd.freshness.paths import directories_above, join, name_of, parent_of
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.set_up import SetUp
from graphd.graph.symbols import SourceFile, Symbol

_SCRIPTS: Final = (".js", ".ts", ".mjs", ".cjs", ".mts", ".cts")
_JAVASCRIPT_SETTINGS: Final = frozenset(
    {
        *(f"{tool}.config{suffix}" for tool in ("jest", "vitest", "playwright", "ava") for suffix in _SCRIPTS),
        *(f".mocharc{suffix}" for suffix in (".js", ".cjs", ".json", ".jsonc", ".yml", ".yaml")),
        *("jest.config.json", "jest-e2e.json", "vitest.workspace.ts", "karma.conf.js"),
    }
)
_SHARED_SETTINGS: Final = frozenset({"package.json", *(f"vite.config{suffix}" for suffix in _SCRIPTS)})
"""These are a runner's only if they have a section for it."""
_RUNNERS_SECTION: Final = re.compile(r"""\btest: *\{|"(?:jest|mocha|ava)": *\{""")
_LOADED: Final = re.compile(
    r"""\b(?:setupFiles(?:AfterEnv)?|global(?:Setup|Teardown)|testEnvironment|snapshotSerializers|require|file)["']?:"""
    r"""(\s*\[[^\]]{0,2000}|(?:\n *- .*)+|.{0,300})|--(?:require|file|import)[ =]([^\s"]+)| -r ([^\s"]+)"""
)
_PATH: Final = re.compile(r"[\w<>@~./-]*[./][\w./-]+")
_ROOT_DIR: Final = re.compile(r"""\brootDir["']?: *["']([^"']+)""")
_AUTOMOCK: Final = re.compile(rb"""\bautomock["']?: *true""")
_MOCK: Final = re.compile(
    r"""\b(?:jest|vi)\s*\.(?:mock|doMock|requireMock|importMock)\((?:import\()?["']([^"'\n]+)["']\)"""
)
_PYTEST_SETTINGS: Final = frozenset({"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"})
_PYTEST_SHARED: Final = frozenset({"pyproject.toml", "setup.cfg", "tox.ini"})
_PYTEST_SECTION: Final = re.compile(rb"(?m)^\[(?:tool[.:])?pytest\b.*(?:\n(?!\[).*)*")
_PLUGINS: Final = re.compile(r"(?m)^pytest_plugins\b[^=\n]*= *([\[(][^\])]*|.*)")
_PHPUNIT_READS: Final = re.compile(r"(?:^|/)(?:phpunit[\w.-]*\.xml(?:\.dist)?|tests/(?:Pest|bootstrap)\.php)\Z")
_PYTEST_READS: Final = ("pytest_", "collect_ignore")


def _tests_below(graph: Graph, folder: str, family: str) -> list[str]:
    [tests] = [language.tests for language in graph.languages if language.family == family][:1]
    return [path for path in graph.paths_below(folder) if tests.runs_tests_from(path) and _is_of(graph, path, family)]


def _is_of(graph: Graph, path: str, family: str) -> bool:
    return (file := graph.file(path)) is not None and file.language.family == family and not file.is_manifest


class Pytest(SetUp):
    """Fixtures are found by their names. This is about the rest of a conftest.py or a plug-in."""

    families = ("python", "plain")

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        if symbol.index and not (symbol.name.startswith(_PYTEST_READS) or symbol.flags & FIXTURE):
            return False
        name = name_of(symbol.path)
        if name in _PYTEST_SHARED:
            return bool(self.settings_in(graph.text(symbol.path)))
        if name == "conftest.py" or name in _PYTEST_SETTINGS:
            return True
        is_likely = symbol.index or symbol.file.is_test_code or "plugin" in symbol.path or "fixture" in symbol.path
        return bool(is_likely and not symbol.file.may_hold_tests and self._homes(graph, symbol))

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        # A plug-in serves the whole run, and so at least the tests below the file that names it.
        homes = self._homes(graph, symbol) or [parent_of(symbol.path)]
        return [path for home in homes for path in _tests_below(graph, home, "python")]

    def settings_in(self, text: bytes) -> object:
        return _PYTEST_SECTION.findall(text)

    def _homes(self, graph: Graph, symbol: Symbol) -> list[str]:
        """The folders whose conftest.py has it among its plug-ins."""
        folders = () if symbol.file.is_resource else dict.fromkeys([*directories_above(symbol.path), "tests"])
        return [folder for folder in folders if symbol.path in _plugins(graph, join(folder, "conftest.py"))]


@memoised
def _plugins(graph: Graph, conftest: str) -> list[str]:
    file = graph.file(conftest)
    if file is None or "pytest_plugins" not in file.symbols[0].members:
        return []
    listed = _PLUGINS.findall(graph.source(file).decode(errors="replace"))
    modules = (file.language.layout.module(graph, conftest, name) for name in re.findall(r"[\w.]+", " ".join(listed)))
    return [module.file for module in modules if isinstance(module, Module) and module.file]


class PhpUnit(SetUp):
    """Its settings, the usual bootstrap file, and Pest's."""

    families = ("php", "plain")

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        return bool(not symbol.index or symbol.flags & FIXTURE) and _PHPUNIT_READS.search(symbol.path) is not None

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        return _tests_below(graph, parent_of(symbol.path), "php")


class GoTest(SetUp):
    families = ("go",)

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        return symbol.file.may_hold_tests and bool(symbol.flags & FIXTURE or symbol.name == "init")

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        return list(filter(symbol.file.language.tests.runs_tests_from, graph.listing(parent_of(symbol.path))))


class JavaScriptRunners(SetUp):
    families = ("javascript", "plain")

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        name = name_of(symbol.path)
        if name in _SHARED_SETTINGS:
            return _RUNNERS_SECTION.search(graph.text(symbol.path).decode(errors="replace")) is not None
        return name in _JAVASCRIPT_SETTINGS or (not symbol.file.is_resource and symbol.path in _set_up_files(graph))

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        configs = _set_up_files(graph).get(symbol.path) or [symbol.path]
        return [path for config in configs for path in _tests_below(graph, _home(graph, config), "javascript")]

    def settings_in(self, text: bytes) -> object:
        """The lines from the head of a runner's section to the next that is indented no further."""
        return re.findall(rb'(?m)^([ \t]*)("(?:jest|mocha|ava)": *\{.*(?:\n\1[ \t].*)*)', text)


def _home(graph: Graph, config: str) -> str:
    """Settings in a folder with no tests, such as `config`, serve the package around it."""
    folder = parent_of(config)
    if _tests_below(graph, folder, "javascript"):
        return folder
    return next((above for above in directories_above(config) if graph.exists(join(above, "package.json"))), folder)


@memoised
def _set_up_files(graph: Graph) -> Mapping[str, Sequence[str]]:
    """Each with the settings that name it."""
    found: dict[str, list[str]] = {}
    for name in sorted(_JAVASCRIPT_SETTINGS | _SHARED_SETTINGS):
        for config in graph.manifests(name):
            for path in _named_in(graph, config):
                found.setdefault(path, []).append(config)
    return found


@memoised
def _named_in(graph: Graph, config: str) -> list[str]:
    text, folder = graph.text(config).decode(errors="replace"), parent_of(config)
    roots = [join(folder, root) for root in _ROOT_DIR.findall(text)[:1]] + [folder]
    paths = [path for setting in _LOADED.findall(text) for path in _PATH.findall("".join(setting))]
    paths += ["src/setupTests"] if '"react-scripts"' in text else []
    places = [normpath(join(root, path.removeprefix("<rootDir>").lstrip("/"))) for path in paths for root in roots]
    endings = ("", *_SCRIPTS, ".tsx", ".jsx", "/index.js", "/index.ts")
    # A file that is not there is kept, as a diff may have deleted it.
    return [place + ending for place in places for ending in endings if ending or splitext(place)[1]]


class ManualMocks(SetUp):
    families = ("javascript",)

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        return "/__mocks__/" in f"/{symbol.path}" and bool(self.served(graph, symbol))

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        return _mocked_for(graph, symbol.path)


@memoised
def _mocked_for(graph: Graph, mock: str) -> Sequence[str]:
    folder, _, name = f"/{splitext(mock)[0]}".rpartition("/__mocks__/")
    folder, name = folder.lstrip("/"), name.removesuffix("/index")
    found = []
    for word in dict.fromkeys([name_of(name), name_of(folder) if name == "index" else ""]):
        for path in graph.mentioning(word_of(word), in_code_alone=True) if word_of(word) else ():
            file = graph.body(path)
            if file and any(_is_meant(graph, file, specifier, folder, name) for specifier in _mocked(graph, file)):
                configs = _set_up_files(graph).get(path, ())
                found += [test for one in configs for test in _tests_below(graph, _home(graph, one), "javascript")]
                found.append(path)
    home = next((above for above in directories_above(mock) if graph.exists(join(above, "package.json"))), "")
    notes = graph.notes(join(home, "package.json")) or {}
    package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
    is_automatic = any(_AUTOMOCK.search(graph.text(join(home, one))) for one in ("package.json", "jest.config.js"))
    # Jest, unlike Vitest, uses the mock of a package without being asked.
    if is_automatic or (package in notes.get("dependencies", ()) and "vitest" not in notes["dependencies"]):
        found += _tests_below(graph, home, "javascript")
    return found


def _mocked(graph: Graph, file: SourceFile) -> Iterator[str]:
    """The specifiers that it mocks with no factory of its own."""
    return (match[1] for match in _MOCK.finditer(graph.source(file).decode(errors="replace")))


def _is_meant(graph: Graph, file: SourceFile, specifier: str, folder: str, name: str) -> bool:
    module = file.language.layout.module(graph, file.path, specifier)
    if isinstance(module, Module) and module.file and not module.is_library:
        return splitext(module.file)[0] == join(folder, name)
    return specifier.removeprefix("node:") == name


class RubyHelpers(SetUp):
    """The code at the top of the files that all of a folder's tests load, and the fixtures of Rails."""

    families = ("ruby", "plain")
    _LOADED = re.compile(
        r"((?:.*/)?(?:spec|test))/(?:(?:\w+_)?helper\.rb|factories\.rb|(?:support|factories)/.*\.rb|fixtures/\w+\.yml)"
        r"|(?:(.*)/)?\.rspec"
    )

    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        return not symbol.index and self._LOADED.fullmatch(symbol.path) is not None

    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        loaded = self._LOADED.fullmatch(symbol.path)
        return _tests_below(graph, loaded[1] or loaded[2] or "", "ruby") if loaded else []
