"""A file's package clause, imports, functions, variables and constants."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, LOCAL, RECEIVER, TEST, UNREACHABLE
from graphd.facts.expressions import FILE, Defined, Expr, Import, InstanceOf, Name
from graphd.facts.packed import PackedFacts
from graphd.languages.builder import bounded
from graphd.languages.go import constraints, grammar
from graphd.languages.go.packages import Notes
from graphd.languages.go.scope import Scope
from graphd.languages.go.statements import listed, named_in, spread
from graphd.languages.go.types import Types, declared_by, visibility
from graphd.languages.go.vocabulary import NAMED, OWN_PACKAGE, STANDARD_METHODS, is_plain_standard
from graphd.languages.nodes import field_parts
from graphd.languages.walker import parts

_RUN_BY_GO_TEST: Final = re.compile(r"(Test|Fuzz|Benchmark|Example)(.?)")
_TESTING_PARAMETER: Final = re.compile(rb"\(\s*\w*\s*\*\s*(?:\w+\.)?[TFBM]\s*,?\s*\)")
_HAS_OUTPUT: Final = re.compile(rb"//\s*(?:unordered )?output:", re.IGNORECASE)
_SUITE_HOOK: Final = re.compile(r"(?:Set[uU]p|TearDown)(?:Suite|Test|SubTest)|(?:Before|After)Test")
_LINKED: Final = re.compile(rb"\n//(?:export|go:linkname|go:wasmexport) +(\w+)")
_REFLECTED: Final = re.compile(rb'MethodByName\("(\w+)"')
_TEMPLATE_ACTION: Final = re.compile(rb"\{\{[^{}]*\}\}")
_TEMPLATE_MEMBER: Final = re.compile(rb"\.([A-Z]\w*)")


class Extractor(Types):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._notes = Notes(package="", constraint="", imports=[], suites=self.suites)
        self._linked = {name.decode() for name in _LINKED.findall(source)}
        self._extensions: dict[tuple[str, ...], tuple[int, Scope]] = {}

    def extract(self, is_library: bool) -> PackedFacts:
        self.visit_children(self.root, Scope(FILE, {}, is_top=True))
        if not is_library:
            self.facts.define("*", "wildcard", FILE, LOCAL, Import(OWN_PACKAGE))
        self.facts.notes = self._notes
        quoted = _REFLECTED.findall(self.source)
        if b'/template"' in self.source:
            quoted += _TEMPLATE_MEMBER.findall(b"".join(_TEMPLATE_ACTION.findall(self.source)))
        self.facts.quoted.update(name.decode() for name in quoted)
        self.run_postponed()
        return self.facts.pack(grammar.is_broken(self.root))

    def on_package_clause(self, node: Node, scope: Scope) -> None:
        if not self._notes["package"]:
            self._notes["package"] = "".join(map(self.text, parts(node)))
            self._notes["constraint"] = constraints.in_header(self.source[: node.start_byte].decode(errors="replace"))

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        alias, literal = node.child_by_field_name("name"), node.child_by_field_name("path")
        path = "" if literal is None else self.text(literal).strip('"`')
        if not path:
            return
        if alias is None:
            self._notes["imports"].append(path)
            name = path.rpartition("/")[2]
            package = self.packages.setdefault(name, Import(NAMED + name))
        else:
            package = self.packages[self.text(alias)] = Import(path)
            if alias.type == "dot":
                self.facts.define("*", "wildcard", FILE, LOCAL, package)
        if is_plain_standard(path):
            self.without_generics.add(package)

    # Functions and methods.

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        if name := node.child_by_field_name("name"):
            text = self.text(name)
            index = self.facts.define(text, "function", FILE, visibility(text) | self._role(node, text))
            inner = scope.inner(index)
            self.declare_type_parameters(node, index, inner)
            self.describe_function(node, name, index, inner)

    def _role(self, function: Node, name: str) -> int:
        if name == "init":
            return ENTRY | UNREACHABLE
        if name in self._linked or name == "main" == self._notes["package"]:
            return ENTRY
        match = _RUN_BY_GO_TEST.match(name)
        parameters = function.child_by_field_name("parameters")
        if match is None or match[2].islower() or parameters is None:
            return 0
        if match[1] == "Example":
            has_output = _HAS_OUTPUT.search(self.source, function.start_byte, function.end_byte)
            return 0 if parts(parameters) else TEST if has_output else ENTRY
        taken = self.source[parameters.start_byte : parameters.end_byte]
        if not _TESTING_PARAMETER.fullmatch(taken):
            return 0
        if name == "TestMain" and b"M" in taken.rpartition(b"*")[2]:
            return FIXTURE | ENTRY
        return ENTRY if match[1] == "Benchmark" else TEST

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        name, receiver = node.child_by_field_name("name"), next(iter(field_parts(node, "receiver")), None)
        literal = receiver and receiver.child_by_field_name("type")
        if name is None or receiver is None or literal is None:
            self.visit_children(node, scope.inner())
            return
        while literal.type in ("pointer_type", "parenthesized_type") and parts(literal):
            literal = parts(literal)[0]
        type_name = literal.child_by_field_name("type") or literal
        parameters = map(self.text, field_parts(literal, "type_arguments"))
        extension, outer = self._extension(self.text(type_name), *parameters)
        text = self.text(name)
        index = self.facts.define(text, "method", extension, RECEIVER | visibility(text) | _method_role(node, text))
        inner = outer.inner(index)
        self.on_identifier(type_name, inner)
        for each in named_in(receiver, "name"):
            inner.declare(self.text(each), self.facts.definitions[extension].detail.value)
        self.describe_function(node, name, index, inner)

    def _extension(self, type_name: str, *parameters: str) -> tuple[int, Scope]:
        """Methods that spell their receiver's type alike share an extension."""
        key = (type_name, *parameters)
        if key not in self._extensions:
            index = self.facts.define(type_name, "extension", FILE)
            scope = Scope(index, {})
            arguments = tuple([InstanceOf(Defined(self.type_parameter(name, index, scope))) for name in parameters])
            self.facts.definitions[index].detail.value = InstanceOf(Name(type_name), arguments)
            self._extensions[key] = index, scope
        return self._extensions[key]

    # Variables and constants.

    def on_var_declaration(self, node: Node, scope: Scope) -> None:
        specs = [each for part in parts(node) for each in (parts(part) if part.type == "var_spec_list" else [part])]
        values: list[Expr] = []
        for spec in specs:
            names = named_in(spec, "name")
            if not names:
                self.visit(spec, scope)
                continue
            scopes = [self._holder(declared_by(node, spec), spec, name, scope) for name in names]
            # A constant with nothing after its name repeats the one before.
            values = self._values(spec, scopes) or values
            for name, own, value in zip(names, scopes, values + [None] * len(names), strict=False):
                if not scope.is_top:
                    scope.declare(self.text(name), value)
                elif own.owner != FILE:
                    self.facts.definitions[own.owner].detail.value = bounded(value)

    on_const_declaration = on_var_declaration

    def _holder(self, whole: Node, spec: Node, name: Node, scope: Scope) -> Scope:
        """The scope of the code that gives a name its value."""
        text = self.text(name)
        if not scope.is_top or text == "_":
            return scope.inner()
        index = self.facts.define(text, "variable", FILE, visibility(text) | (ENTRY if text in self._linked else 0))
        literal = spec.child_by_field_name("type")
        self.facts.place(index, whole, name, self.text(literal).encode() if literal else b"")
        return scope.inner(index)

    def _values(self, spec: Node, scopes: list[Scope]) -> list[Expr]:
        nodes, literal = listed(spec, "value"), spec.child_by_field_name("type")
        if len(nodes) == len(scopes):
            values = [self.visit(node, scope) for node, scope in zip(nodes, scopes, strict=True)]
        else:
            values = [self.visit(node, scopes[0]) for node in nodes]
            # Names that share one call all use it.
            for scope in scopes[1:] if scopes[0].owner != scopes[-1].owner and len(nodes) == 1 else ():
                self.visit(nodes[0], scope)
        if literal is None:
            return spread(nodes, values, len(scopes)) if nodes else []
        types = {scope.owner: scope for scope in scopes}
        by_owner = {owner: self.type_of(literal, scope) for owner, scope in types.items()}
        return [by_owner[scope.owner] for scope in scopes]


def _method_role(method: Node, name: str) -> int:
    if name.startswith("Test") and not name[4:5].islower() and method.child_by_field_name("result") is None:
        return TEST
    if _SUITE_HOOK.fullmatch(name):
        return FIXTURE | ENTRY
    return ENTRY if name in STANDARD_METHODS or name.startswith(("Marshal", "Unmarshal")) else 0
