"""Types and annotations, as they are written."""

import re
from typing import Final

import tree_sitter_java
from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.facts.definitions import UseKind
from graphd.facts.expressions import (
    CALLABLES,
    NOTHING,
    TYPES,
    Call,
    Defined,
    Expr,
    InstanceOf,
    Member,
    Name,
    builtin,
    either,
)
from graphd.languages.java.names import qualified_type
from graphd.languages.java.scope import Scope
from graphd.languages.walker import Walker, parts

_GRAMMAR: Final = Grammar(tree_sitter_java.language())
_MAX_DIMENSIONS: Final = 8
_MAX_QUALIFIERS: Final = 40
_WORD: Final = re.compile(r"[\w$]+")

PRIMITIVES: Final = {
    name: builtin(f"${name}") for name in ("boolean", "byte", "short", "char", "int", "long", "float", "double")
}
ANNOTATIONS: Final = ("annotation", "marker_annotation")
_QUALIFIED: Final = ("scoped_type_identifier", "scoped_identifier")


def array_of(item: Expr, dimensions: int = 1) -> Expr:
    if dimensions > _MAX_DIMENSIONS:
        return None
    for _ in range(dimensions):
        item = builtin("$Array", item)
    return item


class Types(Walker[Scope]):
    def __init__(self, source: bytes) -> None:
        super().__init__(_GRAMMAR, source)

    def spells(self, node: Node, text: bytes) -> bool:
        return self.source.find(text, node.start_byte, node.end_byte) >= 0

    def dotted(self, node: Node) -> list[Node]:
        """The identifiers of a qualified name."""
        names = []
        while node.type in _QUALIFIED and len(inner := parts(node)) > 1:
            names.append(inner[-1])
            node = inner[0]
        return [node, *reversed(names)]

    def named_type(
        self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1
    ) -> tuple[str, Expr]:
        """Record the use of a type that has no type arguments of its own, and return its name and class."""
        nodes = self.dotted(node)
        if len(nodes) > _MAX_QUALIFIERS:
            return "", None
        names = [self.text(each) for each in nodes]
        first = 0
        found: Expr
        if nodes[0].type == "generic_type":
            found = self.visit(nodes[0], scope)
            first = 1
        elif len(names) == 1 or not names[0][:1].islower():
            index = scope.types.get(names[0])
            found = Name(names[0], scope.body.index, TYPES) if index is None else Defined(index)
            if index is not None and self.facts.definitions[index].kind == "type_parameter":
                return names[-1], found
        else:
            first = next((at for at, name in enumerate(names) if name[:1].isupper()), len(names) - 1)
            found = None
        is_in_package = found is None and nodes[0].type != "generic_type"
        for at in range(first, len(names)):
            if at:
                found = qualified_type(names[: at + 1]) if is_in_package else Member(found, names[at], TYPES)
            if at < len(names) - 1:
                self.facts.use(names[at], found, "references", scope.source, nodes[at])
        if kind == "references" and arguments >= 0:
            self.runs_constructor(names[-1], found, scope.source, nodes[-1])
        else:
            self.facts.use(names[-1], found, kind, scope.source, nodes[-1], arguments)
        return names[-1], found

    def runs_constructor(
        self, name: str, found: Expr, source: int, node: Node, kind: UseKind = "references", arguments: int = 0
    ) -> None:
        """Record a use of a class that runs a constructor other than through `new`."""
        self.facts.use(name, Call(found), kind, source, node, arguments)

    def without_arguments(self, node: Node, scope: Scope) -> tuple[Node, tuple[Expr, ...]]:
        """A class type's name, and its type arguments."""
        if node.type == "annotated_type":
            *annotations, node = parts(node)
            for annotation in annotations:
                self.visit(annotation, scope)
        if node.type != "generic_type":
            return node, ()
        inner = parts(node)
        return inner[0], self.type_arguments(inner[-1], scope)

    def type_arguments(self, node: Node, scope: Scope) -> tuple[Expr, ...]:
        return tuple([self.visit(each, scope) for each in parts(node)])

    def with_dimensions(self, type_: Expr, node: Node) -> Expr:
        """Brackets may follow the name that is declared."""
        dimensions = node.child_by_field_name("dimensions")
        return type_ if dimensions is None else array_of(type_, self.text(dimensions).count("["))

    def on_type_identifier(self, node: Node, scope: Scope) -> Expr:
        name = self.text(node)
        if name in scope.types:
            return InstanceOf(self.named_type(node, scope)[1])
        if name == "var":
            return None
        found = Name(name, scope.body.index, TYPES)
        self.facts.use(name, found, "references", scope.source, node)
        return InstanceOf(found)

    def on_scoped_type_identifier(self, node: Node, scope: Scope) -> Expr:
        return InstanceOf(self.named_type(node, scope)[1])

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        name, arguments = self.without_arguments(node, scope)
        return InstanceOf(self.named_type(name, scope)[1], arguments)

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return self.with_dimensions(self.visit(node.child_by_field_name("element"), scope), node)

    def on_integral_type(self, node: Node, scope: Scope) -> Expr:
        return PRIMITIVES.get(self.text(node))

    on_floating_point_type = on_boolean_type = on_integral_type

    def on_void_type(self, node: Node, scope: Scope) -> Expr:
        return NOTHING

    def on_wildcard(self, node: Node, scope: Scope) -> Expr:
        """Either bound stands for the type itself."""
        found = [self.visit(each, scope) for each in parts(node) if each.type != "super"]
        return found[-1] if found else None

    on_annotated_type = on_wildcard

    def on_type_bound(self, node: Node, scope: Scope) -> Expr:
        return either(*self.type_arguments(node, scope))

    on_catch_type = on_type_bound

    def on_marker_annotation(self, node: Node, scope: Scope) -> None:
        name, arguments = node.child_by_field_name("name"), node.child_by_field_name("arguments")
        if name is None:
            return
        annotation = InstanceOf(self.named_type(name, scope)[1])
        if arguments is None:
            return
        if self.spells(arguments, b'"'):  # Frameworks take the names of methods and classes this way.
            for quoted in self.text(arguments).split('"')[1::2]:
                self.quote(quoted)
        for argument in parts(arguments):
            key = argument.child_by_field_name("key")
            element = "value" if key is None else self.text(key)
            self.facts.use(element, Member(annotation, element, CALLABLES), "references", scope.source, argument)
            self.visit(argument if key is None else argument.child_by_field_name("value"), scope)

    on_annotation = on_marker_annotation

    def quote(self, text: str) -> None:
        if " " not in text:
            self.facts.quoted.update(part for word in _WORD.findall(text)[-2:] for part in word.split("$") if part)
