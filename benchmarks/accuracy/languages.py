"""For each language: what a call and a definition look like, and which server to ask."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tree_sitter_c_sharp
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_kotlin
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript


class ReadySign(NamedTuple):
    """The notification by which a server says that it has loaded the project."""

    method: str
    field: str
    value: object


@dataclass(frozen=True, eq=False)
class Server:
    language: str
    command: tuple[str, ...]
    install: str
    options: Mapping[str, Any] = field(default_factory=dict)
    ready: ReadySign | None = None
    """Before this, the server's answers are incomplete."""
    writes: bool = False
    """Whether it leaves files in the project, and so is given a copy."""


@dataclass(frozen=True, eq=False)
class Syntax:
    """`query` captures `@call` on a called name, and `@function` or `@class` on a definition, with its `@name`."""

    language_id: str
    server: Server
    grammar: Callable[[], object]
    query: str
    overloads: bool = True
    """Whether two definitions of one name in one scope are one thing. In Go and Rust they belong to different types."""
    constructor: str = ""
    """A name that means a constructor in this language alone."""


PYRIGHT = Server("python", ("pyright-langserver", "--stdio"), "npm install -g pyright")
TSSERVER = Server(
    "typescript",
    ("typescript-language-server", "--stdio"),
    "npm install -g typescript@5 typescript-language-server@4",
    # The syntax server answers while the project loads, knowing only one file.
    {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}},
)
GOPLS = Server("go", ("gopls",), "conda install -c conda-forge go gopls")
RUST_ANALYZER = Server(
    "rust",
    ("rust-analyzer",),
    "rustup component add rust-analyzer rust-src",
    {
        "cargo": {"buildScripts": {"enable": False}, "features": "all"},
        "procMacro": {"enable": False},
        "checkOnSave": False,
        "cachePriming": {"enable": False},
        "diagnostics": {"enable": False},
    },
    ready=ReadySign("experimental/serverStatus", "quiescent", True),
    writes=True,
)
JDTLS = Server(
    "java",
    ("jdtls", "-data", "{scratch}/jdtls"),
    "conda install -c conda-forge jdtls",
    # Without class file support, a call into the JDK looks like one that was not resolved.
    {"extendedClientCapabilities": {"classFileContentsSupport": True}},
    ready=ReadySign("language/status", "type", "ServiceReady"),
    writes=True,
)
ROSLYN = Server(
    "csharp",
    ("roslyn-definitions",),
    "dotnet build benchmarks/accuracy/roslyn --output A_FOLDER_ON_PATH",
)
SERVERS = (PYRIGHT, TSSERVER, GOPLS, RUST_ANALYZER, JDTLS, ROSLYN)

_PYTHON = """
(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
"""

_FUNCTION_VALUE = "[(arrow_function) (function_expression) (generator_function)] @value"
_CALLED = "[(identifier) @call (member_expression property: (_) @call)]"
_ECMASCRIPT = f"""
(call_expression function: {_CALLED})
(call_expression function: (super) @call)
(new_expression constructor: {_CALLED})
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: {_FUNCTION_VALUE}) @function
(pair key: (property_identifier) @name value: {_FUNCTION_VALUE}) @function
(assignment_expression left: (member_expression property: (_) @name) @target right: {_FUNCTION_VALUE}) @function
(export_statement "default" @name value: {_FUNCTION_VALUE}) @function
(function_expression name: (_) @name) @function
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
"""
_JAVASCRIPT = f"""{_ECMASCRIPT}
(field_definition property: (_) @name value: {_FUNCTION_VALUE}) @function
"""
_TYPESCRIPT = f"""{_ECMASCRIPT}
(call_expression function: (non_null_expression {_CALLED}))
(call_expression function: (await_expression {_CALLED}))
(public_field_definition name: (_) @name value: {_FUNCTION_VALUE}) @function
(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
"""

_GO_CALLED = "[(identifier) @call (selector_expression field: (_) @call)]"
_GO = f"""
(call_expression function: {_GO_CALLED})
(call_expression function: (index_expression operand: {_GO_CALLED}))
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(method_elem name: (_) @name) @function
"""

_RUST_CALLED = "[(identifier) @call (scoped_identifier name: (_) @call) (field_expression field: (_) @call)]"
_RUST = f"""
(call_expression function: {_RUST_CALLED})
(call_expression function: (generic_function function: {_RUST_CALLED}))
(token_tree (identifier) @call . (token_tree . "("))
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
"""

_JAVA_TYPE = "[(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)]"
_JAVA = f"""
(method_invocation name: (_) @call)
(object_creation_expression type: {_JAVA_TYPE})
(object_creation_expression type: (generic_type . {_JAVA_TYPE}))
(explicit_constructor_invocation constructor: (_) @call)
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
"""

_CSHARP_NAME = "[(identifier) @call (generic_name (identifier) @call)]"
_CSHARP = f"""
(invocation_expression function: {_CSHARP_NAME})
(invocation_expression function: (member_access_expression name: {_CSHARP_NAME}))
(invocation_expression function: (member_binding_expression name: {_CSHARP_NAME}))
(object_creation_expression type: {_CSHARP_NAME})
(object_creation_expression type: (qualified_name name: {_CSHARP_NAME}))
(implicit_object_creation_expression "new" @call)
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
"""

KOTLINC = Server("kotlin", ("javap",), "a JDK")
"""It is no language server: `bytecode` reads what the compiler wrote."""
_KOTLIN = """
(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)])
(call_expression . (unary_expression argument: (identifier) @call))
(infix_expression . (_) . (identifier) @call)
(delegation_specifier (constructor_invocation (user_type (identifier) @call)))
(function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(companion_object "companion" @name) @class
"""

SYNTAX_OF_SUFFIX = {
    suffix: syntax
    for suffixes, syntax in {
        ".py .pyi": Syntax("python", PYRIGHT, tree_sitter_python.language, _PYTHON),
        ".ts .mts .cts": Syntax("typescript", TSSERVER, tree_sitter_typescript.language_typescript, _TYPESCRIPT),
        ".tsx": Syntax("typescriptreact", TSSERVER, tree_sitter_typescript.language_tsx, _TYPESCRIPT),
        ".js .mjs .cjs": Syntax("javascript", TSSERVER, tree_sitter_javascript.language, _JAVASCRIPT),
        ".jsx": Syntax("javascriptreact", TSSERVER, tree_sitter_javascript.language, _JAVASCRIPT),
        ".go": Syntax("go", GOPLS, tree_sitter_go.language, _GO, overloads=False),
        ".rs": Syntax("rust", RUST_ANALYZER, tree_sitter_rust.language, _RUST, overloads=False),
        ".cs": Syntax("csharp", ROSLYN, tree_sitter_c_sharp.language, _CSHARP),
        ".java": Syntax("java", JDTLS, tree_sitter_java.language, _JAVA),
        ".kt": Syntax("kotlin", KOTLINC, tree_sitter_kotlin.language, _KOTLIN),
    }.items()
    for suffix in suffixes.split()
}
