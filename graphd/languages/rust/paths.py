"""Paths and types. A reference is what it refers to, and a tuple is a record of numbered fields."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Final

import tree_sitter_rust
from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.facts.definitions import UseKind
from graphd.facts.expressions import (
    PRELUDE,
    TYPES,
    ClassOf,
    Defined,
    Either,
    Expr,
    First,
    Import,
    InstanceOf,
    Lambda,
    Likely,
    Member,
    MembersOf,
    Name,
    RecordOf,
    either,
)
from graphd.languages.nodes import field_parts, has_token
from graphd.languages.rust.layout import SEPARATOR, STANDARD_CRATES
from graphd.languages.rust.scope import TERMS, Scope
from graphd.languages.walker import Walker, parts

GRAMMAR: Final = Grammar(tree_sitter_rust.language())

_INTEGER_SIZES: Final = ("8", "16", "32", "64", "128", "size")
PRIMITIVES: Final = {
    name: InstanceOf(Name(name, PRELUDE, TYPES))
    for name in ("bool", "char", "str", "f32", "f64", *(sign + size for sign in "iu" for size in _INTEGER_SIZES))
}
UNIT: Final = RecordOf((), ())
PATH_KEYWORDS: Final = frozenset({"self", "super", "crate", "$crate"})
OPERATOR_TRAITS: Final = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "%": "Rem",
    "&": "BitAnd",
    "|": "BitOr",
    "^": "BitXor",
    "<<": "Shl",
    ">>": "Shr",
}
ASSOCIATED_TYPES: Final = {
    **dict.fromkeys(("Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator"), "Item"),
    **dict.fromkeys(("Deref", "DerefMut"), "Target"),
    **dict.fromkeys(("Future", "IntoFuture", "Index", "Neg", "Not", *OPERATOR_TRAITS.values()), "Output"),
}
"""The library's descriptions of these traits take the associated type as their one type argument."""

MARKER_TRAITS: Final = frozenset({"Send", "Sync", "Sized", "Unpin", "UnwindSafe", "RefUnwindSafe"})
_SCOPED: Final = frozenset({"scoped_identifier", "scoped_type_identifier"})
_GENERIC: Final = frozenset({"generic_type", "generic_type_with_turbofish"})
_NAMES: Final = frozenset({"identifier", "type_identifier", "primitive_type", "self", "super", "crate", "metavariable"})
_MAX_SEGMENTS: Final = 40


def specifier(*words: str) -> Import:
    return Import(SEPARATOR.join(words))


def standard(name: str, *arguments: Expr) -> InstanceOf:
    return InstanceOf(Name(name, PRELUDE, TYPES), arguments)


def leading_keywords(names: Iterable[str]) -> list[str]:
    return list(takewhile(PATH_KEYWORDS.__contains__, names))


def tuple_of(items: Iterable[Expr]) -> RecordOf:
    values = tuple(items)
    return RecordOf(tuple(map(str, range(len(values)))), values)


def first(*options: Expr) -> Expr:
    known = tuple(dict.fromkeys(each for each in options if each is not None))
    return First(known) if len(known) > 1 else known[0] if known else None


def first_child(node: Node) -> Node | None:
    return node.child(0) if node.child_count else None


def member(base: Expr, name: str, space: int = TERMS) -> Expr:
    return None if base is None else Member(base, name, space)


class Paths(Walker[Scope]):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(GRAMMAR, source)
        self.is_library = is_library

    def name(self, node: Node) -> str:
        name = self.texts[self.source[node.start_byte : node.end_byte]]
        return name[2:] if name[:2] == "r#" else name

    def last_name(self, node: Node | None) -> Node | None:
        """The name that a path ends in, without its type arguments."""
        if node is not None and node.type in _GENERIC:
            node = node.child_by_field_name("type")
        if node is not None and node.type in _SCOPED:
            node = node.child_by_field_name("name")
        return node if node is not None and node.type in _NAMES else None

    def last_word(self, node: Node | None) -> str:
        name = self.last_name(node)
        return "" if name is None else self.name(name)

    def path(self, node: Node | None, scope: Scope, space: int) -> Expr:
        """What a path names. The types that it passes through are recorded as used, but not its last name."""
        if node is None:
            return None
        if node.type not in _SCOPED:
            return self.lone_name(self.name(node), scope, space) if node.type in _NAMES else None
        segments: list[Node] = []
        start: Node | None = node
        while start is not None and start.type in _SCOPED:
            if (name := start.child_by_field_name("name")) is None or len(segments) > _MAX_SEGMENTS:
                return None
            segments.append(name)
            start = start.child_by_field_name("path")
        segments.reverse()
        if start is None:
            return self._from_the_top(segments, scope, space)
        if start.type in _NAMES:
            return self.path_of([start, *segments], scope, space)
        if start.type == "bracketed_type":
            return self._qualified(start, segments, scope, space)
        return self._descend(self._class(self.visit(start, scope)), segments, scope, space)

    def path_of(self, segments: list[Node], scope: Scope, space: int) -> Expr:
        head = self.name(segments[0])
        if len(segments) == 1 or len(segments) > _MAX_SEGMENTS:
            return self.lone_name(head, scope, space) if len(segments) == 1 else None
        if head in PATH_KEYWORDS:
            keywords = leading_keywords(map(self.name, segments))
            return self._descend(self.relative_module(keywords, scope), segments[len(keywords) :], scope, space)
        if head in scope.generics or head == "Self":
            second = self.name(segments[1])
            if (index := scope.generics.get(f"{head}::{second}")) is not None:
                return self._descend(Defined(index), segments[2:], scope, space)
            if head == "Self" and second in scope.associated and (space == TYPES or len(segments) > 2):
                return self._descend(self._class(scope.associated[second]), segments[2:], scope, space)
        if head[:1] == "$":  # It may be any module or type.
            return Likely(Name(self.name(segments[-1]), scope.items.index, space))
        base = self.path_start(head, scope)
        if head[:1].isupper():
            self.record(head, base, "references", scope, segments[0])
        return self._descend(base, segments[1:], scope, space)

    def _descend(self, base: Expr, segments: list[Node], scope: Scope, space: int) -> Expr:
        for node in segments[:-1]:
            name = self.name(node)
            base = member(base, name, TYPES)
            if name[:1].isupper():
                self.record(name, base, "references", scope, node)
        return member(base, self.name(segments[-1]), space) if segments else base

    def _from_the_top(self, segments: list[Node], scope: Scope, space: int) -> Expr:
        head = self.name(segments[0])
        return self._descend(self.absolute(head, TYPES if segments[1:] else space), segments[1:], scope, space)

    def _qualified(self, bracketed: Node, segments: list[Node], scope: Scope, space: int) -> Expr:
        """`<Type>::name` or `<Type as Trait>::name`."""
        inner = next(iter(parts(bracketed)), None)
        if inner is None or inner.type != "qualified_type":
            return self._descend(self._class(self.visit(inner, scope)), segments, scope, space)
        sides = [self._class(self.visit(inner.child_by_field_name(field), scope)) for field in ("type", "alias")]
        name, inner_space = self.name(segments[0]), TYPES if segments[1:] else space
        return self._descend(first(*(member(each, name, inner_space) for each in sides)), segments[1:], scope, space)

    @staticmethod
    def _class(instance: Expr) -> Expr:
        return None if instance is None else ClassOf(instance)

    def absolute(self, name: str, space: int) -> Expr:
        """A path's start that no scope is asked for: a crate, or in the 2015 edition an item of the root."""
        if self.is_library:
            return Name(name, PRELUDE, space)
        crate = specifier("extern", name)
        return crate if name in STANDARD_CRATES else First((Member(specifier("2015"), name, space), crate))

    @staticmethod
    def relative_module(keywords: list[str], scope: Scope) -> Expr:
        if keywords[0].endswith("crate"):
            return specifier("crate")
        modules, steps = scope.items.modules(), keywords.count("super")
        return MembersOf(modules[steps]) if steps < len(modules) else specifier("super", str(steps - len(modules) + 1))

    def path_start(self, name: str, scope: Scope) -> Expr:
        """The first name of a longer path, which may be a crate's."""
        if not name[:1].islower() or scope.items.declares(name):
            return self.lone_name(name, scope, TYPES)
        if name in PRIMITIVES:
            return PRIMITIVES[name].type
        crate = specifier("extern", name)
        return crate if name in STANDARD_CRATES else First((crate, Name(name, scope.items.index, TYPES)))

    def lone_name(self, name: str, scope: Scope, space: int) -> Expr:
        if name in scope.generics:
            return Defined(scope.generics[name])
        if name == "Self":
            return self._class(scope.self_type)
        return None if name[:1] == "$" else Name(name, scope.items.index, space)

    def record(self, name: str, target: Expr, kind: UseKind, scope: Scope, node: Node, arguments: int = -1) -> None:
        if self.is_library or name in scope.generics or name[:1] == "$":
            return
        if name == "Self":
            if kind == "references" or not isinstance(scope.self_type, InstanceOf):
                return
            name, target = scope.self_name, scope.self_type.type
        self.facts.use(name, target, kind, scope.owner, node, arguments)
        if scope.is_template and isinstance(target, Name) and not scope.items.declares(name):
            # It is looked up where the macro is used.
            self.facts.use(name, Likely(target), kind, scope.owner, node, arguments)

    def named(self, node: Node | None, scope: Scope, space: int, kind: UseKind, arguments: int = -1) -> Expr:
        """What a path names, recorded as a use."""
        target = self.path(node, scope, space)
        if (name := self.last_name(node)) is not None:
            self.record(self.name(name), target, kind, scope, name, arguments)
        return target

    def named_type(self, node: Node, scope: Scope, kind: UseKind = "references") -> Expr:
        arguments: tuple[Expr, ...] = ()
        path: Node | None = node
        if node.type in _GENERIC:
            path = node.child_by_field_name("type")
            arguments = self.type_arguments(node, scope, ASSOCIATED_TYPES.get(self.last_word(path), ""))
        target = self.named(path, scope, TYPES, kind)
        if isinstance(target, ClassOf):
            return target.instance
        return None if target is None else InstanceOf(target, arguments)

    def type_arguments(self, node: Node, scope: Scope, associated: str = "") -> tuple[Expr, ...]:
        found = []
        bound: tuple[Expr, ...] = ()
        for each in field_parts(node, "type_arguments"):
            if each.type == "type_binding":
                value = self.visit(each.child_by_field_name("type"), scope)
                bound = (value,) if self.last_word(each.child_by_field_name("name")) == associated else bound
            elif each.type != "lifetime":
                found.append(self.visit(each, scope))
        return bound or tuple(found)

    def bounds(self, nodes: Iterable[Node], scope: Scope) -> Expr:
        """What has all of some traits."""
        wanted = (each for each in nodes if each.type != "lifetime" and self.last_word(each) not in MARKER_TRAITS)
        found = [value for each in wanted if (value := self.visit(each, scope)) is not None]
        return either(*found) if found else None

    def on_type_identifier(self, node: Node, scope: Scope) -> Expr:
        name = self.name(node)
        if name == "Self" or name == "_":
            return scope.self_type if name == "Self" else None
        target = self.lone_name(name, scope, TYPES)
        self.record(name, target, "references", scope, node)
        return InstanceOf(target)

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        return self.named_type(node, scope)

    on_scoped_type_identifier = on_generic_type_with_turbofish = on_generic_type

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return PRIMITIVES.get(self.text(node))

    def on_unit_type(self, node: Node, scope: Scope) -> Expr:
        return UNIT

    on_unit_expression = on_unit_type

    def on_reference_type(self, node: Node, scope: Scope) -> Expr:
        return self.visit(node.child_by_field_name("type"), scope)

    on_higher_ranked_trait_bound = on_reference_type

    def on_pointer_type(self, node: Node, scope: Scope) -> Expr:
        return standard("Pointer", self.visit(node.child_by_field_name("type"), scope))

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("length"), scope)
        return standard("Slice", self.visit(node.child_by_field_name("element"), scope))

    def on_tuple_type(self, node: Node, scope: Scope) -> Expr:
        items = [self.visit(each, scope) for each in parts(node) if each.type != "attribute_item"]
        in_parentheses = len(items) == 1 and not has_token(node, ",")
        return items[0] if in_parentheses else tuple_of(items)

    def on_dynamic_type(self, node: Node, scope: Scope) -> Expr:
        trait = node.child_by_field_name("trait")
        return None if trait is None else self.bounds([trait], scope)

    on_abstract_type = on_dynamic_type

    def on_bounded_type(self, node: Node, scope: Scope) -> Expr:
        return self.bounds(parts(node), scope)

    on_trait_bounds = on_bounded_type

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        listed = node.child_by_field_name("parameters")
        types = [
            each.child_by_field_name("type") if each.type == "parameter" else each for each in parts(listed or node)
        ]
        returned = node.child_by_field_name("return_type")
        result = UNIT if returned is None else self.visit(returned, scope)
        if self.last_word(node.child_by_field_name("trait")).startswith("Async"):
            result = standard("Future", result)
        return Lambda(tuple([self.visit(each, scope) for each in types]), result)

    def on_lifetime(self, node: Node, scope: Scope) -> Expr:
        return None

    on_label = on_removed_trait_bound = on_line_comment = on_block_comment = on_visibility_modifier = on_lifetime
    on_attribute_item = on_inner_attribute_item = on_lifetime


def options(expression: Expr) -> tuple[Expr, ...]:
    return expression.options if isinstance(expression, Either) else () if expression is None else (expression,)
