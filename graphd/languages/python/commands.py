"""The commands that run tests: which runner, from which directory, and in which tool's environment."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages.declared import top_level
from graphd.languages.paths import is_within, joined, relative, upwards
from graphd.languages.python import layout, manifests, suite
from graphd.languages.shell import as_operand, grouped_commands, in_directory

_MANAGE: Final = "manage.py"
_PYTEST: Final = ("-m", "pytest")
_DJANGO_TESTS: Final = (re.compile(rb"django\.test\b"), re.compile(rb"rest_framework\.test\b"))
_DJANGO_SET_UP: Final = (
    b"django.setup(",
    b"settings.configure(",
    b"DJANGO_SETTINGS_MODULE",
    b"execute_from_command_line",
)
_SETTINGS_MODULE: Final = re.compile(rb"""DJANGO_SETTINGS_MODULE["'](?:,|\] =)\s*["']([\w.]+)["']""")


class _Run(NamedTuple):
    """What the tests of one command share."""

    directory: str
    arguments: tuple[str, ...]
    """Those of `python`, ahead of the tests."""
    import_root: str | None = None
    """For a runner that takes dotted names, where they start."""


def django_notes(source: bytes) -> dict[str, object]:
    """What the extractor keeps of a file for this module."""
    if b"django" not in source and b"rest_framework" not in source and b"DJANGO" not in source:
        return {}
    settings = _SETTINGS_MODULE.search(source)
    return {
        "has_django_tests": any(pattern.search(source) for pattern in _DJANGO_TESTS),
        "sets_up_django": any(sign in source for sign in _DJANGO_SET_UP),
        "django_settings": settings[1].decode() if settings else "",
    }


def test_name(files: Files, test: Declared) -> str:
    run = files.remember(_script_run, test.path) if "." in test.dotted_name else None
    return _node_id(test, "") if run is None else _name_in(run, test)


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    def line(run: _Run, own: list[TestCase]) -> str:
        launcher = _launcher(files, run.directory, needs_pytest=run.arguments[:2] == _PYTEST)
        names = dict.fromkeys(as_operand(_name_in(run, test.symbol)) for test in own)
        words = shlex.join([*launcher, "python", *run.arguments, *names])
        return in_directory(run.directory, _search_path(run) + words)

    return grouped_commands(tests, lambda test: _run(files, test), line)


def _run(files: Files, test: TestCase) -> _Run:
    path = test.symbol.path
    home = files.remember(_home, posixpath.dirname(path))
    if test.has_foreign_base:  # as a `TestCase` has; the other runners would not see any other test
        if run := files.remember(_script_run, path):
            return run
        if not _has_pytest(files, path) and _is_importable(path):
            return _Run(home, ("-m", "unittest"), _import_root(files, path, home))
    return _Run(home, (*_PYTEST, *files.remember(_django_options, path)))


def _name_in(run: _Run, test: Declared) -> str:
    if run.import_root is None:
        return _node_id(test, run.directory)
    return ".".join([*layout.module_parts(relative(test.path, run.import_root)), test.dotted_name])


def _node_id(test: Declared, directory: str) -> str:
    return "::".join([relative(test.path, directory), *test.dotted_name.split(".")])


def _is_importable(path: str) -> bool:
    return posixpath.basename(path).count(".") == 1


def _search_path(run: _Run) -> str:
    """Python looks for modules beside the script, or with `-m` in the working directory."""
    own = run.directory if run.arguments[0] == "-m" else joined(run.directory, posixpath.dirname(run.arguments[0]))
    if run.import_root in (None, own):
        return ""
    added = posixpath.relpath(f"/{run.import_root}", f"/{run.directory}")
    return f'PYTHONPATH={shlex.quote(added)}"${{PYTHONPATH:+:$PYTHONPATH}}" '


def _import_root(files: Files, path: str, home: str) -> str:
    root = layout.source_root(files, path)
    return root if is_within(root, home) else posixpath.dirname(home)


def _settings_above(files: Files, directory: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The path and the notes of each manifest, nearest first."""
    paths = (posixpath.join(above, name) for above in upwards(directory) for name in manifests.SETTINGS)
    return ((path, files.notes(path) or {}) for path in paths if files.exists(path))


def _home(files: Files, directory: str) -> str:
    """Where a developer runs the tests: the nearest project, or the directory of pytest's settings if that is above."""
    settings = list(_settings_above(files, directory))
    projects = [
        above
        for above in upwards(directory)
        if any(files.exists(posixpath.join(above, name)) for name in (manifests.PROJECT, "setup.py", "Pipfile.lock"))
        and not files.exists(posixpath.join(above, "__init__.py"))
    ]
    configured = [
        posixpath.dirname(path)
        for path, notes in settings
        if notes.get("configures_pytest") or posixpath.basename(path) in manifests.PYTEST_FILES
    ]
    if projects and (not configured or _own_tool(files, projects[0])):
        return max([projects[0], *configured[:1]], key=len)
    if configured:
        return configured[0]
    script = _manage_script(files, directory)
    return posixpath.dirname(script) if script else ""


def _has_pytest(files: Files, path: str) -> bool:
    settings = _settings_above(files, posixpath.dirname(path))
    is_imported = any(definition.name == "pytest" for definition in top_level(files, path))
    return (
        is_imported
        or bool(suite.conftests(files, path))
        or any(
            notes.get("has_pytest") or posixpath.basename(found) in manifests.PYTEST_FILES for found, notes in settings
        )
    )


def _note(files: Files, path: str, key: str) -> Any:
    return (files.notes(path) or {}).get(key)


def _manage_script(files: Files, directory: str) -> str | None:
    """Django's, in the directory or above it. Other frameworks' projects have scripts of that name too."""
    scripts = (posixpath.join(above, _MANAGE) for above in upwards(directory))
    return next((script for script in scripts if _note(files, script, "sets_up_django")), None)


def _manage_script_for(files: Files, path: str) -> str | None:
    """The tests may also lie beside the folder that has the script."""
    if script := _manage_script(files, posixpath.dirname(path)):
        return script
    if not _note(files, path, "has_django_tests"):
        return None
    home = files.remember(_home, posixpath.dirname(path))
    scripts = [
        each for each in files.manifests(_MANAGE) if is_within(each, home) and _note(files, each, "sets_up_django")
    ]
    return scripts[0] if len(scripts) == 1 else None


def _pytest_sets_up_django(files: Files, path: str) -> bool:
    settings = _settings_above(files, posixpath.dirname(path))
    return any(notes.get("configures_pytest_django") for _, notes in settings) or any(
        _note(files, conftest, "sets_up_django") for conftest in suite.conftests(files, path)
    )


def _django_options(files: Files, path: str) -> tuple[str, ...]:
    """Where pytest-django is installed but not configured, it is given the settings that `manage.py` names."""
    settings = _settings_above(files, posixpath.dirname(path))
    if not any(notes.get("has_pytest_django") for _, notes in settings) or _pytest_sets_up_django(files, path):
        return ()
    script = _manage_script(files, posixpath.dirname(path))
    module = script and _note(files, script, "django_settings")
    return (f"--ds={module}",) if module else ()


def _script_run(files: Files, path: str) -> _Run | None:
    """A script that sets a framework up and takes dotted names, where pytest cannot do that."""
    root = layout.source_root(files, path)
    if (script := _manage_script_for(files, path)) and not _pytest_sets_up_django(files, path):
        directory = posixpath.dirname(script)
        if is_within(path, directory):
            # A folder of apps is a namespace package, unless something puts it on the search path.
            is_a_root = is_within(root, directory) and _is_put_on_the_path(files, script, root)
            return _Run(directory, (_MANAGE, "test"), root if is_a_root else directory)
        home = files.remember(_home, posixpath.dirname(path))
        return _Run(home, (as_operand(relative(script, home)), "test"), _import_root(files, path, home))
    if files.exists(script := posixpath.join(root, "runtests.py")) and not _has_pytest(files, path):
        home = files.remember(_home, root)
        return _Run(home, (as_operand(relative(script, home)),), root)
    return None


def _is_put_on_the_path(files: Files, script: str, root: str) -> bool:
    directory, name = posixpath.dirname(script), posixpath.basename(root)
    settings = (_note(files, script, "django_settings") or "").replace(".", "/")
    adders = [script, *(joined(directory, settings + ending) for ending in (".py", "/__init__.py"))]
    paths = (layout.search_paths_of(files, adder) for adder in adders)
    return name == "src" or any(posixpath.basename(each) == name for own in paths for each in (*own.first, *own.last))


def _own_tool(files: Files, directory: str) -> str:
    locked = (tool for name, tool in manifests.LOCKS.items() if files.exists(posixpath.join(directory, name)))
    return next(locked, None) or _note(files, posixpath.join(directory, manifests.PROJECT), "tool") or ""


def _launcher(files: Files, directory: str, needs_pytest: bool) -> list[str]:
    """The words that put a command in the project's environment."""
    folders = upwards(directory)
    projects = [each for each in folders if files.exists(joined(each, manifests.PROJECT)) or _own_tool(files, each)]
    if not projects:
        return []
    workspace = next((each for each in projects[1:] if _is_member(files, projects[0], each)), None)
    tool = _own_tool(files, projects[0]) if workspace is None else "uv"
    if tool != "uv" or not needs_pytest:
        return [tool, "run"] if tool else []
    options = _note(files, joined(projects[0], manifests.PROJECT), "pytest_options")
    if options is None and workspace is not None:
        shared = _note(files, joined(workspace, manifests.PROJECT), "pytest_options")
        options = None if shared is None else ["--all-packages", *shared]
    return ["uv", "run", *(["--with=pytest"] if options is None else options)]


def _is_member(files: Files, project: str, workspace: str) -> bool:
    def is_listed(key: str) -> bool:
        patterns = _note(files, joined(workspace, manifests.PROJECT), key) or ()
        return any(fnmatchcase(relative(project, workspace), joined(pattern)) for pattern in patterns)

    return is_listed("members") and not is_listed("excluded")
