"""Python, judged by pyright."""

import json
import os
from pathlib import Path

from benchmarks.breaks.checker import Error, Language, Line, Report, run
from benchmarks.breaks.edits import Recipe, append, move_to_end, put_before, remove, rename, replace


def _check(root: Path, _caches: Path) -> Report:
    done = run(root, "pyright", "--outputjson")
    errors = [
        Error(
            Line(os.path.relpath(found["file"], root), found["range"]["start"]["line"] + 1),
            f"{found.get('rule', '')} {found['message']}",
        )
        for found in json.loads(done.stdout or "{}").get("generalDiagnostics", ())
        if found["severity"] == "error"
    ]
    return done.report(errors)


def _function(rest: str = "") -> str:
    return f'(function_definition name: (_) @name {rest} (#not-match? @name "^__")) @definition'


def _constructor(rest: str) -> str:
    init = f'(function_definition name: (_) @init {rest} (#eq? @init "__init__")) @definition'
    return f"(class_definition name: (_) @name body: (block {init}))"


def _in_class(member: str, bases: str = "") -> str:
    inherits = f'superclasses: (_) @bases (#match? @bases "{bases}")' if bases else ""
    return f"(class_definition {inherits} body: (block {member}))"


def _record(member: str) -> str:
    return f"""
    (decorated_definition (decorator) @decorator (#match? @decorator "dataclass")
        (class_definition name: (_) @name body: (block {member})))
    (class_definition name: (_) @name superclasses: (_) @bases (#match? @bases "NamedTuple") body: (block {member}))
    """


_ASSIGNED = "(expression_statement (assignment left: (identifier) @name))"
_ANNOTATED = "(expression_statement (assignment left: (identifier) @name type: (_)))"
_SET_ON_SELF = "body: (block (expression_statement (assignment left: (attribute attribute: (_) @name))) @definition)"
_FIELD_SET = f'(function_definition name: (_) @init {_SET_ON_SELF} (#eq? @init "__init__"))'
_LAST_PARAMETER = "parameters: (parameters (_) [(identifier) (typed_parameter . (identifier))] @at .)"
_PLAIN_PARAMETERS = 'parameters: (_) @at (#not-match? @at "[*=]")'
_KEYWORD = "[(default_parameter name: (_) @at) (typed_default_parameter name: (_) @at)]"
_KEYWORD_ONLY = f"parameters: (parameters (keyword_separator) {_KEYWORD})"
_IMPORTED = "(module (import_from_statement name: (dotted_name) @name @at))"
_LAST_FIELD = "(expression_statement (assignment type: (_))) @at ."
_ABSTRACT_CLASS = """(class_definition name: (_) @name superclasses: (_) @bases (#match? @bases "ABC")
    body: (block [(function_definition) (decorated_definition)] @at .))"""

_RECIPES = (
    Recipe("function removed", f"(module {_function()} @at)", remove),
    Recipe("function renamed", f"(module {_function()})", rename),
    Recipe("method removed", _in_class(f"[{_function()} @at (decorated_definition {_function()}) @at]"), remove),
    Recipe("method renamed", _in_class(f"[{_function()} (decorated_definition {_function()})]"), rename),
    Recipe("type renamed", "(class_definition name: (_) @name) @definition", rename),
    Recipe("constant renamed", f"(module {_ASSIGNED})", rename),
    Recipe("field removed", _in_class(f"{_ANNOTATED} @at"), remove),
    Recipe("field renamed", _in_class(_ANNOTATED) + _FIELD_SET, rename),
    Recipe("variant removed", _in_class(f"{_ASSIGNED} @at", bases="Enum"), remove),
    Recipe("keyword renamed", _function(_KEYWORD_ONLY) + _constructor(f"parameters: (parameters {_KEYWORD})"), rename),
    Recipe("made keyword-only", _function(_LAST_PARAMETER), replace("*, {}")),
    Recipe("parameter added", _function(_PLAIN_PARAMETERS), append("added: int")),
    Recipe("parameter removed", _function(_LAST_PARAMETER), remove),
    Recipe("constructor changed", _constructor(_PLAIN_PARAMETERS), append("added: int")),
    Recipe("constructor removed", _constructor("").replace("@definition", "@at"), remove),
    Recipe("re-export removed", _IMPORTED, remove, files="__init__.py"),
    Recipe(
        "abstract method added",
        _ABSTRACT_CLASS,
        put_before("from abc import abstractmethod\n@abstractmethod\ndef added(self) -> int: ..."),
    ),
    Recipe("required field added", _record(_LAST_FIELD), put_before("added: int")),
    Recipe("body edited", _function("body: (block (_) @at .)"), put_before("print(0)"), harmless=True),
    Recipe("comment added", _function() + " @at", put_before("# A comment."), harmless=True),
    Recipe("moved", _in_class(f"{_function()} @at (_)"), move_to_end, harmless=True),
    Recipe("optional parameter", _function(_PLAIN_PARAMETERS), append("added: int = 0"), harmless=True),
    Recipe("optional parameter", _constructor(_PLAIN_PARAMETERS), append("added: int = 0"), harmless=True),
    Recipe("optional field", _record(_LAST_FIELD), replace("{}; added: int = 0"), harmless=True),
    Recipe("default method", _ABSTRACT_CLASS, put_before("def added(self) -> int:\n    return 0"), harmless=True),
)

PYTHON = Language(
    "python",
    (".py",),
    _RECIPES,
    ("pyright", "--version"),
    _check,
    name_errors="is not defined|unknown import symbol|is not a known attribute of module|Attribute .* is unknown",
    shape_errors=(
        r"Arguments? missing for|No parameter named|Expected (\d+|no) (more )?(positional )?argument"
        "|Cannot instantiate abstract class"
    ),
    functions=("function_definition",),
    imports=("import_from_statement",),
    lacking_type=r'Cannot instantiate abstract class "(\w+)',
    type_names="(class_definition name: (_) @name)",
)
