"""TypeScript, judged by tsc."""

import re
from pathlib import Path

from benchmarks.breaks.checker import Error, Language, Line, Report, run
from benchmarks.breaks.edits import Recipe, append, move_to_end, put_before, remove, rename, replace

_ERROR = re.compile(r"^(\S.*)\((\d+),\d+\): error (TS\d+: .*(?:\n .*)*)", re.MULTILINE)


def _check(root: Path, caches: Path) -> Report:
    done = run(root, "tsc", "--noEmit", "--pretty", "false", "--incremental", "--tsBuildInfoFile", caches / "tsc")
    return done.report([Error(Line(path, int(line)), message) for path, line, message in _ERROR.findall(done.stdout)])


def _function(rest: str = "") -> str:
    return f"(function_declaration name: (_) @name {rest}) @definition"


def _method(rest: str = "") -> str:
    return f'(class_body (method_definition name: (_) @name {rest} (#not-eq? @name "constructor")) @definition)'


def _constructor(rest: str) -> str:
    constructor = f'(method_definition name: (_) @method {rest} (#eq? @method "constructor")) @definition'
    return f"(_ name: (_) @name body: (class_body {constructor}))"


def _callable(rest: str) -> str:
    return _function(rest) + _method(rest)


_FIELD = "[(public_field_definition name: (_) @name) (property_signature name: (_) @name)]"
_PLAIN_PARAMETERS = 'parameters: (_) @at (#not-match? @at "[?=]|[.]{3}")'
_LAST_PARAMETER = "parameters: (formal_parameters (required_parameter) @at .)"
_INTERFACE = "(interface_declaration name: (_) @name body: (interface_body . (_) @at))"
_ABSTRACT_CLASS = "(abstract_class_declaration name: (_) @name body: (class_body . (_) @at))"
_EXPORTED = '(export_statement "export" @at declaration: (_ name: (_) @name)) @definition'
_PUBLIC_METHOD = """(class_body (method_definition . name: (property_identifier) @name @at
    (#not-eq? @name "constructor")) @definition)"""

_RECIPES = (
    Recipe("function removed", f"(export_statement {_function()}) @at", remove),
    Recipe("function renamed", _function(), rename),
    Recipe("method removed", _method().replace("@definition", "@at"), remove),
    Recipe("method renamed", _method() + "(method_signature name: (_) @name)", rename),
    Recipe("type renamed", "(export_statement declaration: (_ name: (type_identifier) @name) @definition)", rename),
    Recipe("field removed", f"{_FIELD} @at", remove),
    Recipe("field renamed", _FIELD, rename),
    Recipe(
        "variant removed", "(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @at)", remove
    ),
    Recipe("parameter added", _callable(_PLAIN_PARAMETERS), append("added: number")),
    Recipe("parameter removed", _callable(_LAST_PARAMETER), remove),
    Recipe("constructor changed", _constructor(_PLAIN_PARAMETERS), append("added: number")),
    Recipe("re-export removed", "(export_specifier name: (_) @name) @at", remove),
    Recipe("export removed", _EXPORTED, replace("")),
    Recipe("export made default", _EXPORTED, replace("export default")),
    Recipe("visibility narrowed", _PUBLIC_METHOD, replace("private {}")),
    Recipe("made static", _PUBLIC_METHOD, replace("static {}")),
    Recipe("abstract method added", _ABSTRACT_CLASS, put_before("abstract added(): number;")),
    Recipe("required field added", _INTERFACE, put_before("added: number;")),
    Recipe("body edited", _callable("body: (statement_block . (_) @at)"), put_before("void 0;"), harmless=True),
    Recipe("comment added", _INTERFACE, put_before("// A comment."), harmless=True),
    Recipe("moved", f"(program (export_statement {_function()}) @at (_))", move_to_end, harmless=True),
    Recipe("optional parameter", _callable(_PLAIN_PARAMETERS), append("added?: number"), harmless=True),
    Recipe("optional field", _INTERFACE, put_before("added?: number;"), harmless=True),
    Recipe("default method", _ABSTRACT_CLASS, put_before("added(): number { return 0; }"), harmless=True),
)

TYPESCRIPT = Language(
    "typescript",
    (".ts", ".tsx"),
    _RECIPES,
    ("tsc", "--version"),
    _check,
    name_errors=r"^TS(1192|2304|2305|2339|2341|2353|2445|2459|2460|2551|2552|2561|2576|2613|2614|2694|2724):",
    shape_errors=(
        r"^TS(2420|2515|2554|2555|2575|2654|2739|2740|2741|4113):"
        # A literal that lacks a property is certain. Any other value that lacks one takes type checking to find.
        r"|^TS(2322|2345): (Argument of t|T)ype '\{.*\n +Property '\w+' is missing"
    ),
    functions=("function_declaration", "method_definition", "arrow_function", "function_expression"),
    imports=("import_statement", "export_clause"),
)
