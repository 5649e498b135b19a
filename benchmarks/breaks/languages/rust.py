"""Rust, judged by `cargo check`, on a package that is not a workspace."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.breaks.checker import Error, Language, Line, Report, run
from benchmarks.breaks.edits import Recipe, append, move_to_end, put_before, remove, rename, replace


def _check(root: Path, caches: Path) -> Report:
    options = ("--all-targets", "--all-features", "--keep-going", "--offline", "--message-format=json")
    done = run(root, "cargo", "check", *options, "--target-dir", caches)
    errors: list[Error] = []
    library_failed = False
    for event in map(json.loads, done.stdout.splitlines()):
        if event["reason"] == "compiler-message" and event["message"]["level"] == "error":
            library_failed |= "lib" in event["target"]["kind"]
            errors += _errors(event["message"])
    return done.report(errors, _users_of_the_library(root) if library_failed else ())


def _errors(diagnostic: dict[str, Any]) -> Iterator[Error]:
    code = diagnostic["code"]["code"] if diagnostic["code"] else ""
    for span in diagnostic["spans"]:
        if span["is_primary"] and (lines := list(_through_macros(span))):
            yield Error(lines[0], f"{code} {diagnostic['message']}", tuple(lines[1:]))


def _through_macros(span: dict[str, Any]) -> Iterator[Line]:
    if not Path(span["file_name"]).is_absolute():
        yield Line(span["file_name"], span["line_start"])
    if span["expansion"]:
        yield from _through_macros(span["expansion"]["span"])


def _users_of_the_library(root: Path) -> list[str]:
    """Programs, tests and examples are not checked once the library has failed."""
    (package,) = json.loads(run(root, "cargo", "metadata", "--no-deps", "--offline").stdout)["packages"]
    files = {Path(target["src_path"]) for target in package["targets"] if "lib" not in target["kind"]}
    files |= {file for file in root.rglob("*.rs") if not file.is_relative_to(root / "src")}
    return [str(file.relative_to(root)) for file in files]


def _function(rest: str = "") -> str:
    return f"(function_item name: (_) @name {rest}) @definition"


def _inherent(member: str) -> str:
    return f"(impl_item !trait body: (declaration_list {member}))"


def _callable(rest: str) -> str:
    return f"(source_file {_function(rest)})" + _inherent(_function(rest))


_FIELD = "(field_declaration name: (_) @name)"
_VARIANT = "(enum_variant name: (_) @name)"
_TRAIT = "(trait_item name: (_) @name body: (declaration_list (_) @at .))"
_STRUCT = "(struct_item name: (_) @name body: (field_declaration_list (field_declaration) @at .))"
_TYPE = "[(struct_item name: (_) @name) (enum_item name: (_) @name) (trait_item name: (_) @name)] @definition"
_PUBLIC = "(_ (visibility_modifier) @at name: (_) @name) @definition"
_REEXPORTED = "[(scoped_identifier name: (_) @name) (scoped_use_list list: (use_list (identifier) @name))]"

_RECIPES = (
    Recipe("function removed", f"(source_file {_function()} @at)", remove),
    Recipe("function renamed", f"(source_file {_function()})", rename),
    Recipe("method removed", f"(impl_item body: (declaration_list {_function()} @at))", remove),
    Recipe("method renamed", _inherent(_function()), rename),
    Recipe("abstract method renamed", "(function_signature_item name: (_) @name)", rename),
    Recipe("type renamed", _TYPE, rename),
    Recipe("constant renamed", "(const_item name: (_) @name) @definition", rename),
    Recipe("field removed", f"{_FIELD} @at", remove),
    Recipe("field renamed", _FIELD, rename),
    Recipe("variant removed", f"{_VARIANT} @at", remove),
    Recipe("variant renamed", _VARIANT, rename),
    Recipe(
        "variant reshaped", "(enum_variant name: (_) @name body: (ordered_field_declaration_list) @at)", append("u8")
    ),
    Recipe("parameter added", _callable("parameters: (_) @at"), append("_added: u8")),
    Recipe("parameter removed", _callable("parameters: (parameters (parameter) @at .)"), remove),
    Recipe("re-export removed", f"(use_declaration (visibility_modifier) argument: {_REEXPORTED}) @at", remove),
    Recipe("visibility narrowed", _PUBLIC, replace("")),
    Recipe("abstract method added", _TRAIT, put_before("fn added(&self) -> u8;")),
    Recipe("required field added", _STRUCT, put_before("pub added: u8,")),
    Recipe("variant added", "(enum_item name: (_) @name body: (_ (enum_variant) @at .))", put_before("Added,")),
    Recipe("body edited", _function("body: (block . (_) @at)"), put_before("let _ = 0;"), harmless=True),
    Recipe("comment added", _STRUCT, put_before("// A comment."), harmless=True),
    Recipe("moved", _inherent(f"{_function()} @at (function_item)"), move_to_end, harmless=True),
    Recipe(
        "parameter made mutable",
        _callable("parameters: (_ (parameter pattern: (identifier) @at))"),
        replace("mut {}"),
        harmless=True,
    ),
    Recipe("default method", _TRAIT, put_before("fn added(&self) -> u8 { 0 }"), harmless=True),
)

RUST = Language(
    "rust",
    (".rs",),
    _RECIPES,
    ("cargo", "--version"),
    _check,
    name_errors=r"^E0(026|364|365|405|412|422|423|425|432|433|451|531|532|559|560|574|576|599|603|609|615|616|624) ",
    shape_errors=r"^E0(004|005|023|027|046|050|061|063|407) ",
    functions=("function_item", "macro_definition"),
    imports=("use_declaration",),
)
