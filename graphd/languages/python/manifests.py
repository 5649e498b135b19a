"""What packaging and tool settings say of source roots and entry points."""

import configparser
import posixpath
import re
from collections.abc import Iterable
from typing import Any, Final

from graphd.facts.language import PRESENCE, Files
from graphd.languages.tables import table_at

PROJECT: Final = "pyproject.toml"
PYTEST_FILES: Final = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
"""Even an empty one makes its directory pytest's root."""
LOCKS: Final = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
"""Each with the tool that writes it."""
SETTINGS: Final = {PROJECT: "toml", "setup.cfg": "ini", "tox.ini": "ini"} | {
    name: name.rpartition(".")[2] for name in PYTEST_FILES
}
DIALECTS: Final = SETTINGS | dict.fromkeys(LOCKS, PRESENCE)

_ROOT_SETTINGS: Final = (
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.*.from",
    "tool.pdm.build.package-dir",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
    "tool.pytest.pythonpath",
    "tool.pytest.ini_options.pythonpath",
    "tool.pyright.extraPaths",
    "tool.mypy.mypy_path",
    "tool.setuptools.package-dir.",  # the last key is the empty string
)
_PACKAGE_SETTINGS: Final = ("tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages")
_ENTRY_SETTINGS: Final = ("project.scripts", "project.gui-scripts", "project.entry-points", "tool.poetry.scripts")
_BUILD_SWITCHES: Final = ("tool.poetry.package-mode", "tool.uv.package")
_INI_ROOT_SETTINGS: Final = (
    ("options.packages.find", "where"),
    ("options", "package_dir"),
    ("pytest", "pythonpath"),
    ("tool:pytest", "pythonpath"),
)
_ENTRY_POINT: Final = re.compile(r"([\w.]+) ?: ?([\w.]+)")
_SERVER: Final = re.compile(r"(?i)(?:django|fastapi|flask|gunicorn|litestar|streamlit|uvicorn)(?![\w-])")
_PYTEST_HEADING: Final = re.compile(r"^\[(?:tool[.:])?pytest\b", re.MULTILINE)
_DJANGO_SETTING: Final = re.compile(r"DJANGO_SETTINGS_MODULE|--ds\b")
_PYTEST: Final = re.compile(r"(?i)pytest\b")
_FOR_AN_INDEX: Final = ("project.classifiers", "project.urls", "tool.poetry.classifiers", "tool.poetry.repository")


def read(text: str, dialect: str) -> dict[str, Any]:
    if dialect == PRESENCE:
        return {}
    notes = _read_toml(text) if dialect == "toml" else _read_ini(text)
    heading = _PYTEST_HEADING.search(text)
    return notes | {
        "has_pytest": "pytest" in text,
        "configures_pytest": heading is not None,
        "configures_pytest_django": heading is not None and _DJANGO_SETTING.search(text, heading.end()) is not None,
        "has_pytest_django": re.search(r"pytest[-_]django", text) is not None,
    }


def _read_toml(text: str) -> dict[str, Any]:
    import tomli  # only parsers need it, and the daemon imports this module as it starts

    data = tomli.loads(text)
    tables = [value for value in _values(data, "tool.setuptools.package-dir") if isinstance(value, dict)]
    is_opted_out = any(value is False for setting in _BUILD_SWITCHES for value in _values(data, setting))
    return {
        "roots": [*_strings(data, _ROOT_SETTINGS), *map(posixpath.dirname, _strings(data, _PACKAGE_SETTINGS))],
        "packages": {name: path for table in tables for name, path in table.items() if isinstance(path, str)},
        "entries": _ENTRY_POINT.findall("\n".join(_strings(data, _ENTRY_SETTINGS))),
        "is_built": "build-system" in data and not is_opted_out and not _is_an_application(data),
        "tool": _project_tool(data),
        "members": _strings(data, ["tool.uv.workspace.members"]),
        "excluded": _strings(data, ["tool.uv.workspace.exclude"]),
        "pytest_options": _uv_options_for_pytest(data),
    }


def _project_tool(data: dict[str, Any]) -> str:
    """The tool that keeps the project's environment. One that only builds the package does not count."""
    if table_at(data, "tool", "uv").keys() - {"build-backend", "pip"}:
        return "uv"
    if table_at(data, "tool", "poetry").keys() & {"dependencies", "group", "dev-dependencies"}:
        return "poetry"
    return "pdm" if table_at(data, "tool", "pdm").keys() & {"dev-dependencies", "scripts", "distribution"} else ""


def _uv_options_for_pytest(data: dict[str, Any]) -> list[str] | None:
    """What `uv run` must be given so that it installs pytest. None if the project does not ask for pytest."""

    def asks(requirements: object) -> bool:
        return isinstance(requirements, list) and any(_PYTEST.match(str(each)) for each in requirements)

    groups = table_at(data, "dependency-groups")
    defaults = _values(data, "tool.uv.default-groups") or [["dev"]]
    installed = list(groups) if defaults == ["all"] else _strings({"": defaults}, [""])
    for name in installed:  # the list grows meanwhile
        included = _strings({"": groups.get(name)}, [".*.include-group"])
        installed += [each for each in included if each not in installed]
    always = [*_values(data, "project.dependencies"), *_values(data, "tool.uv.dev-dependencies")]
    if any(map(asks, [*always, *map(groups.get, installed)])):
        return []
    lists = [("group", groups), ("extra", table_at(data, "project", "optional-dependencies"))]
    found = [(option, name) for option, table in lists for name, each in table.items() if asks(each)]
    found.sort(key=lambda each: "test" not in each[1])
    return [f"--{found[0][0]}={found[0][1]}"] if found else None


def _is_an_application(data: dict[str, Any]) -> bool:
    """A web application often has a build system, but says nothing that a package index would show."""
    described = _strings(data, _FOR_AN_INDEX)
    if any(text.startswith("Private ::") for text in described):
        return True
    return not described and any(map(_SERVER.match, _strings(data, ["project.dependencies"])))


def _read_ini(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:  # a value that continues a key with none
        raise ValueError(str(error)) from error
    values = [parser.get(section, key, fallback="") or "" for section, key in _INI_ROOT_SETTINGS]
    roots = [word.lstrip("=") for value in values for word in value.split() if word != "="]
    section = "options.entry_points"
    entries = " ".join(value or "" for _, value in parser.items(section)) if parser.has_section(section) else ""
    return {"roots": roots, "entries": _ENTRY_POINT.findall(entries), "is_built": parser.has_section("metadata")}


def _values(data: Any, setting: str) -> list[Any]:
    """What a dotted setting is set to. The key `*` stands for every item of a list."""
    values = [data]
    for key in setting.split("."):
        if key == "*":
            values = [item for value in values if isinstance(value, list) for item in value]
        else:
            values = [value[key] for value in values if isinstance(value, dict) and key in value]
    return values


def _strings(data: Any, settings: Iterable[str]) -> list[str]:
    """Every string at or below some settings."""
    strings = []
    for setting in settings:
        waiting = _values(data, setting)
        for value in waiting:
            if isinstance(value, str):
                strings.append(value)
            elif isinstance(value, (dict, list)):
                waiting += value.values() if isinstance(value, dict) else value
    return strings


def all_notes(files: Files) -> list[tuple[str, dict[str, Any]]]:
    """Each project's directory, with what one of its manifests says. A broken one says nothing."""
    paths = [path for name in SETTINGS for path in files.manifests(name)]
    found = [(posixpath.dirname(path), files.notes(path) or {}) for path in paths]
    return found + [(posixpath.dirname(path), {"is_built": True}) for path in files.manifests("setup.py")]


def entry_points(files: Files) -> dict[str, list[str]]:
    """For each dotted name that a script or a plugin starts from, the modules that it is taken from."""
    found: dict[str, list[str]] = {}
    for _, notes in files.remember(all_notes):
        for module, name in notes.get("entries", ()):
            found.setdefault(name, []).append(module)
    return found
