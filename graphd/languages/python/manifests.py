"""What packaging and tool settings say of source roots and entry points."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, Final

from graphd.facts.language import Files

DIALECTS: Final = {"pyproject.toml": "toml", "setup.cfg": "ini", "pytest.ini": "ini", "tox.ini": "ini"}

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
)
_PACKAGE_SETTINGS: Final = ("tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages")
_ENTRY_SETTINGS: Final = ("project.scripts", "project.gui-scripts", "project.entry-points", "tool.poetry.scripts")
_INI_ROOT_SETTINGS: Final = (
    ("options.packages.find", "where"),
    ("options", "package_dir"),
    ("pytest", "pythonpath"),
    ("tool:pytest", "pythonpath"),
)
_ENTRY_NAME: Final = re.compile(r"[:.](\w+)")


def read(text: str, dialect: str) -> dict[str, Any]:
    notes = _read_toml(text) if dialect == "toml" else _read_ini(text)
    return {**notes, "has_pytest": "pytest" in text}


def _read_toml(text: str) -> dict[str, Any]:
    data = tomllib.loads(text)
    roots = [each for setting in _ROOT_SETTINGS for each in _strings(data, setting.split("."))]
    roots += _strings(data, ["tool", "setuptools", "package-dir", ""])
    roots += [posixpath.dirname(each) for setting in _PACKAGE_SETTINGS for each in _strings(data, setting.split("."))]
    entries = [each for setting in _ENTRY_SETTINGS for each in _strings(data, setting.split("."))]
    is_built = "build-system" in data and not any(
        value is False
        for setting in ("tool.poetry.package-mode", "tool.uv.package")
        for value in _at(data, setting.split("."))
    )
    tables = [each for each in _at(data, ["tool", "setuptools", "package-dir"]) if isinstance(each, dict)]
    packages = {name: path for table in tables for name, path in table.items() if isinstance(path, str)}
    names = _ENTRY_NAME.findall(" ".join(entries))
    return {"roots": roots, "packages": packages, "entries": names, "is_built": is_built}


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
    return {"roots": roots, "entries": _ENTRY_NAME.findall(entries), "is_built": parser.has_section("metadata")}


def _at(data: Any, keys: list[str]) -> Iterator[Any]:
    if not keys:
        yield data
    elif keys[0] == "*" and isinstance(data, list):
        for item in data:
            yield from _at(item, keys[1:])
    elif isinstance(data, dict) and keys[0] in data:
        yield from _at(data[keys[0]], keys[1:])


def _strings(data: Any, keys: list[str]) -> list[str]:
    """Every string at or below a setting."""
    values = list(_at(data, keys))
    for value in values:
        if isinstance(value, (dict, list)):
            values += value.values() if isinstance(value, dict) else value
    return [value for value in values if isinstance(value, str)]


def all_notes(files: Files) -> list[tuple[str, dict[str, Any]]]:
    """Each project's directory, with what one of its manifests says. A broken one says nothing."""
    paths = [path for name in DIALECTS for path in files.manifests(name)]
    found = [(posixpath.dirname(path), files.notes(path) or {}) for path in paths]
    return found + [(posixpath.dirname(path), {"is_built": True}) for path in files.manifests("setup.py")]


def entry_points(files: Files) -> frozenset[str]:
    return frozenset(name for _, notes in files.remember(all_notes) for name in notes.get("entries", ()))
