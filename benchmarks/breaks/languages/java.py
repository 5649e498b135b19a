"""Java, judged by javac, on sources that need no library."""

import re
from pathlib import Path

from benchmarks.breaks.checker import Error, Language, Line, Report, run
from benchmarks.breaks.edits import Recipe, append, move_to_end, put_before, remove, rename, replace

# The message, then the source line and a caret, then any details.
_ERROR = re.compile(r"^(\S.*\.java):(\d+): error: (.*)\n.*\n *\^((?:\n .*)*)", re.MULTILINE)


def _check(root: Path, caches: Path) -> Report:
    # By default, javac checks no method's body once an import or a declaration has failed.
    options = ("-proc:none", "-nowarn", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW", "-encoding", "UTF-8")
    sources = sorted(file.relative_to(root) for file in root.rglob("*.java"))
    done = run(root, "javac", "-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", *options, "-d", caches, *sources)
    found = _ERROR.findall(done.stderr)
    return done.report([Error(Line(path, int(line)), message + details) for path, line, message, details in found])


def _method(rest: str = "") -> str:
    return f"(method_declaration name: (_) @name {rest}) @definition"


def _constructor(rest: str = "") -> str:
    return f"(constructor_declaration name: (_) @name {rest}) @definition"


def _with_modifier(modifier: str) -> str:
    return f"""
    (method_declaration (modifiers {modifier} @at) name: (_) @name) @definition
    (constructor_declaration (modifiers {modifier} @at) name: (_) @name) @definition
    (field_declaration (modifiers {modifier} @at) declarator: (_ name: (_) @name)) @definition
    """


_FIELD = "(field_declaration declarator: (_ name: (_) @name))"
_PLAIN_PARAMETERS = 'parameters: (_) @at (#not-match? @at "[.]{3}")'
_INTERFACE = "(interface_declaration name: (_) @name body: (_ (method_declaration) @at .))"
_ABSTRACT_CLASS = '(class_declaration (modifiers "abstract") name: (_) @name body: (_ (method_declaration) @at .))'
_CLASS = "(class_declaration name: (_) @name body: (_ . (field_declaration) @at))"
_TYPE = "(_ body: (_ [(class_declaration name: (_) @name) (enum_declaration name: (_) @name)] @definition))"
_ENUM = "(enum_declaration name: (_) @name body: (enum_body . (enum_constant !arguments) @at))"

_RECIPES = (
    Recipe("method removed", f"{_method()} @at", remove),
    Recipe("method renamed", _method(), rename),
    Recipe("abstract method renamed", _method("!body"), rename),
    Recipe("type renamed", _TYPE, rename),
    Recipe("field removed", f"{_FIELD} @at", remove),
    Recipe("field renamed", _FIELD, rename),
    Recipe("variant removed", "(enum_constant name: (_) @name) @at", remove),
    Recipe("parameter added", _method(_PLAIN_PARAMETERS), append("int added")),
    Recipe("parameter removed", _method("parameters: (_ (formal_parameter) @at .)"), remove),
    Recipe("constructor changed", _constructor(_PLAIN_PARAMETERS), append("int added")),
    Recipe("constructor removed", f"{_constructor()} @at", remove),
    Recipe("visibility narrowed", _with_modifier('["public" "protected"]'), replace("private")),
    Recipe("made package-private", '(_ (modifiers "public" @at) name: (_) @name)', replace("")),
    Recipe("static dropped", _with_modifier('"static"'), replace("")),
    Recipe("abstract method added", _INTERFACE, put_before("int added();")),
    Recipe("abstract method added", _ABSTRACT_CLASS, put_before("protected abstract int added();")),
    Recipe("required field added", "(record_declaration name: (_) @name parameters: (_) @at)", append("int added")),
    Recipe("variant added", _ENUM, put_before("ADDED,")),
    Recipe("body edited", _method("body: (block . (_) @at)"), put_before("int added = 0;"), harmless=True),
    Recipe("comment added", _INTERFACE, put_before("// A comment."), harmless=True),
    Recipe("moved", f"(class_body {_method()} @at (method_declaration))", move_to_end, harmless=True),
    Recipe("optional parameter", _constructor(_PLAIN_PARAMETERS), append("int... added"), harmless=True),
    Recipe("optional field", _CLASS, put_before("int added;"), harmless=True),
    Recipe("default method", _INTERFACE, put_before("default int added() { return 0; }"), harmless=True),
)

JAVA = Language(
    "java",
    (".java",),
    _RECIPES,
    ("javac", "-version"),
    _check,
    name_errors=(
        "cannot find symbol|does not exist|has (private|protected) access|is not public in|from a static context"
        "|an enum switch case label must be"
    ),
    shape_errors=(
        "cannot be applied to given types|no suitable (method|constructor)|does not override|does not cover"
        "|weaker access privileges|not a functional interface|an enum switch case label must be"
    ),
    functions=("method_declaration", "constructor_declaration", "static_initializer"),
    imports=("import_declaration",),
)
