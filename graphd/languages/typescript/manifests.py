"""What is kept of package.json, pnpm-workspace.yaml, tsconfig.json and jsconfig.json."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, Final

from graphd.facts.language import Files
from graphd.languages.paths import joined, upwards

PACKAGE: Final = "package.json"
PNPM_WORKSPACE: Final = "pnpm-workspace.yaml"
CONFIGS: Final = ("tsconfig.json", "jsconfig.json")

_CONFIG_NAME: Final = re.compile(r"(?:.*[.-])?[tj]sconfig(?:[.-].*)?\.json")
# Only its name says whether a file is read, so these are the names that packages of shared settings use.
_SHARED_CONFIG_NAME: Final = re.compile(
    r"(?:base|paths|common|shared|strict(?:est)?|lib(?:rary)?|esm|cjs|dom|browser|web|node\d*|next(?:js)?|nest(?:js)?"
    r"|react|remix|vite|vue|svelte|astro|expo|internal-package)(?:[.-](?:app|base|lib|library|native))*\.json"
)
_MAX_NESTING: Final = 100
_SCRIPT_FILE: Final = re.compile(r"[\w./-]+\.[cm]?[jt]sx?\b")
_RUNNER: Final = re.compile(
    r"\b(?:vitest|jest|mocha|react-scripts|playwright|bun(?= test\b)|node(?=[^&|;]* --test\b))\b"
)
_RUNNER_PACKAGES: Final = ("vitest", "jest", "mocha", "react-scripts")
_DEPENDENCIES: Final = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def dialect(file_name: str) -> str | None:
    if file_name in (PACKAGE, PNPM_WORKSPACE):
        return "package" if file_name == PACKAGE else "workspace"
    if _CONFIG_NAME.fullmatch(file_name):
        return "config"
    return "shared" if _SHARED_CONFIG_NAME.fullmatch(file_name) else None


def read(text: str, dialect: str) -> dict[str, Any]:
    if dialect == "workspace":
        return _workspace(text)
    if dialect == "shared" and '"compilerOptions"' not in text and '"extends"' not in text:
        return {}  # It is some other data.
    document = _json_with_comments(text)
    if not isinstance(document, dict):
        raise ValueError("the top level must be an object")
    # npm takes only strict JSON. By now the text is known not to nest so deep that `json` would overflow the stack.
    return _package(json.loads(text)) if dialect == "package" else _config(document)


def _json_with_comments(text: str) -> object:
    import pyjson5  # only parsers need it, and the daemon imports this module as it starts

    try:
        return pyjson5.decode(text, maxdepth=_MAX_NESTING)
    except pyjson5.Json5NestingTooDeep:
        raise ValueError(f"it nests more than {_MAX_NESTING} deep") from None
    except pyjson5.Json5DecoderException as error:
        message = str(error.message)
        if message.startswith("No JSON data"):  # TypeScript accepts a file with nothing but comments
            return {}
        offset = re.search(r"near (\d+)", message)  # it counts from 1
        raise json.JSONDecodeError("invalid JSON", text, max(int(offset[1]) - 1, 0) if offset else 0) from None


def _workspace(text: str) -> dict[str, Any]:
    import yaml  # as pyjson5 above

    try:
        document = yaml.load(text, yaml.BaseLoader)  # this loader builds nothing but strings, lists and dicts
    except yaml.YAMLError as error:
        place = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
        raise ValueError(f"invalid YAML: line {place.line + 1}" if place else "invalid YAML") from None
    globs = _table(document).get("packages")
    return {"workspaces": [glob for glob in globs if isinstance(glob, str)] if isinstance(globs, list) else []}


def _package(document: dict[str, Any]) -> dict[str, Any]:
    scripts = _table(document.get("scripts"))
    dependencies = {name: wanted for group in _DEPENDENCIES for name, wanted in _table(document.get(group)).items()}
    exports, workspaces = document.get("exports"), document.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports}
    in_script = _RUNNER.search(" ".join(_strings(scripts.get("test"))))
    runners = [in_script[0]] if in_script else [name for name in _RUNNER_PACKAGES if name in dependencies]
    return {
        "name": next(_strings(document.get("name")), ""),
        "private": document.get("private") is True,
        "main": [
            path for key in ("source", "main", "module", "types", "typings") for path in _strings(document.get(key))
        ],
        "exports": None if exports is None else _targets(exports),
        "imports": _targets(document.get("imports")),
        "run": [*_strings(document.get("bin")), *_SCRIPT_FILE.findall(" ".join(_strings(scripts)))],
        "dependencies": {name: wanted for name, wanted in dependencies.items() if isinstance(wanted, str)},
        "workspaces": list(_strings(_table(workspaces).get("packages", workspaces))),
        "runner": next(iter(runners), ""),
    }


def _config(document: dict[str, Any]) -> dict[str, Any]:
    options = _table(document.get("compilerOptions"))
    notes: dict[str, Any] = {
        key: options[key] for key in ("baseUrl", "rootDir", "outDir") if isinstance(options.get(key), str)
    }
    if "paths" in options:
        notes["paths"] = _targets(options["paths"])
    notes.update({key: list(_strings(document[key])) for key in ("include", "files") if key in document})
    return notes | {key: list(_strings(document.get(key))) for key in ("extends", "references")}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _targets(value: object) -> dict[str, list[str]]:
    """For each pattern, the paths that it may stand for under any condition."""
    return {pattern: list(_strings(targets)) for pattern, targets in _table(value).items()}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def package_at(files: Files, directory: str) -> dict[str, Any]:
    """Empty if there is no package.json in the directory, or a broken one."""
    return files.notes(posixpath.join(directory, PACKAGE)) or {}


def packages_above(files: Files, directory: str) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((home, package) for home in upwards(directory) if (package := files.remember(package_at, home)))


def workspace_globs(files: Files, directory: str) -> list[tuple[str, bool]]:
    """The patterns of the workspaces around a directory, each with whether it takes packages in or leaves them out."""
    return [
        (joined(home, glob.removeprefix("!")), not glob.startswith("!"))
        for home in upwards(directory)
        for name in (PACKAGE, PNPM_WORKSPACE)
        for glob in (files.notes(posixpath.join(home, name)) or {}).get("workspaces", ())
    ]


def packages_by_name(files: Files) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for directory in map(posixpath.dirname, sorted(files.manifests(PACKAGE))):
        if package := files.remember(package_at, directory):
            found.setdefault(package["name"], []).append(directory)
    return found


def matching(patterns: dict[str, list[str]], specifier: str) -> list[str]:
    """The targets of the pattern that fits best, with what its star stands for put in."""
    if specifier in patterns:
        return patterns[specifier]
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in patterns[pattern]]
    return []
