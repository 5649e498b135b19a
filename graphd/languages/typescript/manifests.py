"""What is kept of package.json, pnpm-workspace.yaml, tsconfig.json, deno.json and tools' settings in JSON."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, Final

from graphd.facts.language import Files
from graphd.languages.paths import joined, upwards
from graphd.languages.typescript import alias_settings, globs
from graphd.languages.typescript.scripts import invocations

PACKAGE: Final = "package.json"
PNPM_WORKSPACE: Final = "pnpm-workspace.yaml"
ANGULAR: Final = "angular.json"
CONFIGS: Final = ("tsconfig.json", "jsconfig.json")
DENO_CONFIGS: Final = ("deno.json", "deno.jsonc")
TOOL_SETTINGS: Final = (".babelrc", ".babelrc.json", "babel.config.json", "jest.config.json")

_IMPORT_MAPS: Final = ("import_map.json", "import-map.json", "importmap.json")
_CONFIG_NAME: Final = re.compile(r"(?:.*[.-])?[tj]sconfig(?:[.-].*)?\.json")
# Only its name says whether a file is read, so these are the names that packages of shared settings use.
_SHARED_CONFIG_NAME: Final = re.compile(
    r"(?:base|paths|common|shared|strict(?:est)?|lib(?:rary)?|esm|cjs|dom|browser|web|node\d*|next(?:js)?|nest(?:js)?"
    r"|react|remix|vite|vue|svelte|astro|expo|internal-package)(?:[.-](?:app|base|lib|library|native))*\.json"
)
_MAX_NESTING: Final = 100
_SCRIPT_FILE: Final = re.compile(r"(?<![\w./-])[\w./-]+\.[cm]?[jt]sx?\b")
_DEPENDENCIES: Final = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def dialect(file_name: str) -> str | None:
    if file_name in (PACKAGE, PNPM_WORKSPACE):
        return "package" if file_name == PACKAGE else "workspace"
    if file_name in DENO_CONFIGS or file_name in _IMPORT_MAPS:
        return "deno"
    if file_name == ANGULAR:
        return "angular"
    if file_name in TOOL_SETTINGS:
        return "tool"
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
    if dialect == "deno":
        return _deno(document)
    if dialect == "angular":
        projects = _table(document.get("projects")).items()
        return {"projects": {name: next(_strings(_table(project).get("root")), "") for name, project in projects}}
    if dialect == "tool":
        return alias_settings.of_json(document)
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
    listed = _table(document).get("packages")
    patterns = [pattern for pattern in listed if isinstance(pattern, str)] if isinstance(listed, list) else []
    return {"workspaces": globs.checked(patterns)}


def _package(document: dict[str, Any]) -> dict[str, Any]:
    scripts = _table(document.get("scripts"))
    dependencies = {name: wanted for group in _DEPENDENCIES for name, wanted in _table(document.get(group)).items()}
    exports, workspaces = document.get("exports"), document.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports}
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
        "workspaces": globs.checked(list(_strings(_table(workspaces).get("packages", workspaces)))),
        "invocations": invocations(scripts),
        "test_script": next(_strings(scripts.get("test")), ""),
        "configures_jest": "jest" in document,
        "is_module": document.get("type") == "module",
        "manager": next(_strings(document.get("packageManager")), ""),
        **alias_settings.of_json([document.get("jest"), document.get("babel")]),
    }


def _deno(document: dict[str, Any]) -> dict[str, Any]:
    """It says of its directory what a package.json would, and holds an import map."""
    name, workspace = document.get("name"), document.get("workspace")
    members = _table(workspace).get("members", workspace)
    is_private = name is None or document.get("publish") is False
    package = _package({"name": name, "private": is_private, "exports": document.get("exports"), "workspaces": members})
    scopes, tasks = _table(document.get("scopes")), _table(document.get("tasks"))
    return package | {
        "run": _SCRIPT_FILE.findall(" ".join(_strings(document.get("tasks")))),
        "invocations": invocations({name: _table(task).get("command", task) for name, task in tasks.items()}),
        "is_deno": True,
        "aliases": alias_settings.of_import_map(document.get("imports")),
        "scopes": {scope: alias_settings.of_import_map(mapping) for scope, mapping in scopes.items()},
        "import_map": next(_strings(document.get("importMap")), ""),
    }


def _config(document: dict[str, Any]) -> dict[str, Any]:
    options = _table(document.get("compilerOptions"))
    notes: dict[str, Any] = {
        key: options[key] for key in ("baseUrl", "rootDir", "outDir") if isinstance(options.get(key), str)
    }
    if "rootDirs" in options:
        notes["rootDirs"] = list(_strings(options["rootDirs"]))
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
    """Empty if there is no package.json or deno.json in the directory, or a broken one."""
    package: dict[str, Any] = files.notes(posixpath.join(directory, PACKAGE)) or {}
    if (config := files.remember(_deno_configs).get(directory)) and (deno := files.notes(config)):
        return {**deno, **{key: value for key, value in package.items() if value}}
    return package


def _deno_configs(files: Files) -> dict[str, str]:
    """By directory."""
    paths = (path for name in reversed(DENO_CONFIGS) for path in files.manifests(name))
    return {posixpath.dirname(path): path for path in paths}


def packages_above(files: Files, directory: str) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((home, package) for home in upwards(directory) if (package := files.remember(package_at, home)))


def workspace_globs(files: Files, directory: str) -> list[tuple[str, bool]]:
    """The patterns of the workspaces around a directory, each with whether it takes packages in or leaves them out."""
    return [
        (joined(globs.escaped(home), glob.removeprefix("!")), not glob.startswith("!"))
        for home in upwards(directory)
        for name in (PACKAGE, PNPM_WORKSPACE, *DENO_CONFIGS)
        for glob in (files.notes(posixpath.join(home, name)) or {}).get("workspaces", ())
    ]


def packages_by_name(files: Files) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for directory in sorted({*map(posixpath.dirname, files.manifests(PACKAGE)), *files.remember(_deno_configs)}):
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
