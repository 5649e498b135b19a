"""Go, judged by the type checker of `go vet`."""

import os
import re
from pathlib import Path

from tree_sitter import Node

from benchmarks.breaks.checker import Error, Language, Line, Report, run
from benchmarks.breaks.edits import Recipe, Splice, append, move_to_end, put_before, remove, rename, replace, spelling
from benchmarks.daemons import BenchmarkError

_ERROR = re.compile(r"^(\S.*?):(\d+):\d+: (.*(?:\n\t.*)*)", re.MULTILINE)


def _check(root: Path, _caches: Path) -> Report:
    """`go vet` itself stops at a package's first error and skips the packages that import it."""
    listed = run(root, "go", "run", Path(__file__).with_name("type_errors.go"))
    if listed.failed:
        raise BenchmarkError(f"the packages could not be checked: {listed.stderr}")
    errors = [
        Error(Line(os.path.relpath(path, root), int(line)), message)
        for path, line, message in _ERROR.findall(listed.stdout)
    ]
    return listed.report(errors)


def _lower_case(name: Node) -> list[Splice]:
    return [Splice(name.start_byte, name.start_byte + 1, spelling(name)[0].lower())]


def _function(rest: str = "") -> str:
    return f'(function_declaration name: (_) @name {rest} (#not-match? @name "^(Test|init$|main$)")) @definition'


def _method(rest: str = "") -> str:
    return f"(method_declaration name: (_) @name {rest}) @definition"


def _callable(rest: str) -> str:
    return _function(rest) + _method(rest)


_FIELD = "(field_declaration . name: (_) @name . type: (_))"
_CONSTANT = "(const_spec . name: (_) @name)"
_PLAIN_PARAMETERS = 'parameters: (_) @at (#not-match? @at "[.]{3}")'
_LAST_PARAMETER = "parameters: (parameter_list (parameter_declaration) @at .)"
_INTERFACE = "(type_spec name: (_) @name type: (interface_type (method_elem) @at .))"
_STRUCT = "(type_spec name: (_) @name type: (struct_type (field_declaration_list (field_declaration) @at .)))"
_EXPORTED = '(#match? @name "^[A-Z]")'

_RECIPES = (
    Recipe("function removed", f"{_function()} @at", remove),
    Recipe("function renamed", _function(), rename),
    Recipe("method removed", f"{_method()} @at", remove),
    Recipe("method renamed", _method(), rename),
    Recipe("abstract method renamed", "(method_elem name: (_) @name)", rename),
    Recipe("type renamed", "(type_spec name: (_) @name) @definition", rename),
    Recipe("field removed", f"{_FIELD} @at", remove),
    Recipe("field renamed", _FIELD, rename),
    Recipe("embedding removed", "(field_declaration !name type: (type_identifier) @name) @at", remove),
    Recipe("constant renamed", _CONSTANT, rename),
    Recipe("parameter added", _callable(_PLAIN_PARAMETERS), append("added int")),
    Recipe("parameter removed", _callable(_LAST_PARAMETER), remove),
    Recipe("result added", _callable("result: [(type_identifier) (pointer_type)] @at"), replace("({}, error)")),
    Recipe("visibility narrowed", _callable(_EXPORTED), _lower_case),
    Recipe("abstract method added", _INTERFACE, put_before("Added() int")),
    Recipe("field added", _STRUCT, put_before("Added int")),
    Recipe("body edited", _callable("body: (block . (_) @at)"), put_before("_ = 0"), harmless=True),
    Recipe("comment added", _STRUCT, put_before("// A comment."), harmless=True),
    Recipe("moved", f"(source_file {_method()} @at (_))", move_to_end, harmless=True),
    Recipe("optional parameter", _function(_PLAIN_PARAMETERS), append("added ...int"), harmless=True),
    Recipe("optional field", _STRUCT, replace("{}; added bool"), harmless=True),
)

GO = Language(
    "go",
    (".go",),
    _RECIPES,
    ("go", "version"),
    _check,
    name_errors="undefined|unknown field|not exported by|unexported (field|method)",
    shape_errors=(
        "(not enough|too many) (arguments|return values)|too (few|many) values in|assignment mismatch"
        "|multiple-value .* in single-value|does not implement|impossible type|has no field or method"
    ),
    functions=("function_declaration", "method_declaration"),
    timed_command=("go", "vet", "./..."),
    lacking_type=r"(\w+)(?:\[.*\])?\)? (?:does not implement|\((?:missing method|wrong type for method))",
    type_names="(type_spec name: (_) @name)",
)
