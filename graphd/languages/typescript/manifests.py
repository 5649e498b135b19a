"""What is kept of package.json, pnpm-workspace.yaml, tsconfig.json and jsconfig.json."""

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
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
_PACKAGE_LIST: Final = re.compile(r"""^["']?packages["']?:(.*(?:\n(?:[\s#\]-].*)?)*)""", re.MULTILINE)
_YAML_SCALAR: Final = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s,\[\]-][^\s,\]]*)""")
_STRING: Final = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT: Final = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA: Final = re.compile(_STRING + r"|,(?=\s*[\]}])")
_BRACKET: Final = re.compile(r'"(?:[^"\\\n]|\\.)*"|([\[\]{}])')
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
        listed = "".join(_PACKAGE_LIST.findall(text))
        return {"workspaces": [glob for groups in _YAML_SCALAR.findall(listed) if (glob := "".join(groups))]}
    if dialect == "shared" and '"compilerOptions"' not in text and '"extends"' not in text:
        return {}  # It is some other data.
    if dialect != "package":
        # Line feeds are kept, so that an error's line is the file's.
        text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text).rstrip() or "{}"
    steps = (1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(text) if bracket)
    if max(accumulate(steps), default=0) > _MAX_NESTING:  # the decoder would overflow the stack
        raise ValueError(f"it nests more than {_MAX_NESTING} deep")
    document = json.loads(text)
    if not isinstance(document, dict):
        raise ValueError("the top level must be an object")
    return _package(document) if dialect == "package" else _config(document)


def _package(document: dict[str, Any]) -> dict[str, Any]:
    scripts = _table(document.get("scripts"))
    dependencies = {name: wanted for group in _DEPENDENCIES for name, wanted in _table(document.get(group)).items()}
    exports, workspaces = document.get("exports"), document.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports}
    in_script = _RUNNER.search(" ".join(_strings(scripts.get("test"))))
    runners = [in_script[0]] if in_script else [each for each in _RUNNER_PACKAGES if each in dependencies]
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
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def package_at(files: Files, directory: str) -> dict[str, Any]:
    """Empty if there is no package.json in the directory, or a broken one."""
    return files.notes(posixpath.join(directory, PACKAGE)) or {}


def packages_above(files: Files, directory: str) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((each, package) for each in upwards(directory) if (package := files.remember(package_at, each)))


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
    for pattern in sorted(patterns, key=lambda each: (-each.find("*"), -len(each))):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in patterns[pattern]]
    return []
