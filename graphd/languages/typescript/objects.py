"""Object literals. One that is named or returned has its functions as symbols; any other is only a value."""

from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import VALUES, Defined, Expr, InstanceOf, Member, MembersOf, RecordOf, This, either
from graphd.languages.builder import bounded
from graphd.languages.typescript.classes import Classes
from graphd.languages.typescript.names import FUNCTIONS_AND_METHODS, first_part, unwrapped
from graphd.languages.typescript.scope import Scope
from graphd.languages.walker import parts

_MAX_RECORD: Final = 64
_MAX_NESTING: Final = 4


class Objects(Classes):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self.holders: dict[int, int] = {}
        """For each namespace that keeps a function's properties, that function."""

    def on_object(self, node: Node, scope: Scope) -> Expr:
        if node.id in self.merged and self._only_names_definitions(node, scope):
            index = self.facts.define("", "anonymous", scope.definition, d.UNREACHABLE)
            self.fill(index, node, scope)
            return MembersOf(index)
        expected = self.expected_of(node)
        expected = self.kept(expected) if expected is not None and self.may_define(node) else None
        members: dict[str, Expr] = {}
        spread: list[Expr] = []
        for each in parts(node):
            key, value = self.entry(each)
            if key is None:
                spread.append(self.expect(value, scope, expected))
            elif name := self.key(key):
                members[name] = self.expect(value, scope, expected and Member(expected, name, VALUES))
            else:
                self.visit(key, scope)
                self.visit(value, scope)
        if len(members) > _MAX_RECORD:
            return None
        return either(RecordOf(tuple(members), tuple(members.values())), *spread)

    def _only_names_definitions(self, node: Node, scope: Scope) -> bool:
        entries = [self.entry(each) for each in parts(node)]
        return bool(entries) and all(key and value and self.names_a_definition(value, scope) for key, value in entries)

    def entry(self, node: Node) -> tuple[Node | None, Node | None]:
        """The key and the value of a part of an object. What is spread has no key."""
        kind = node.type
        if kind == "pair":
            return node.child_by_field_name("key"), node.child_by_field_name("value")
        if kind == "method_definition":
            return node.child_by_field_name("name"), node
        if kind == "shorthand_property_identifier":
            return node, node
        return None, first_part(node) if kind == "spread_element" else node

    def literal_in(self, node: Node) -> Node:
        """An expression without what leaves its value as it is."""
        node = unwrapped(node)
        if self.source.startswith(b"Object.freeze(", node.start_byte) and node.type == "call_expression":
            callee, listed = node.named_children[0], node.named_children[-1]
            if self.text(callee) == "Object.freeze":
                return unwrapped(first_part(listed) or node)
        return node

    def gathers_functions(self, node: Node, scope: Scope, depth: int = 0) -> bool:
        if node.type != "object" or depth > _MAX_NESTING:
            return False
        for key, value in map(self.entry, parts(node)):
            if key is not None and value is not None:
                value = unwrapped(value)
                if value.type in FUNCTIONS_AND_METHODS or self.names_a_definition(value, scope):
                    return True
                if self.gathers_functions(value, scope, depth + 1):
                    return True
        return False

    def names_a_definition(self, node: Node, scope: Scope) -> bool:
        if node.type == "member_expression":
            node = node.named_children[0]
        binding = scope.find(self.text(node)) if node.type.endswith("identifier") else None
        return binding is not None and bool(binding.spelling) and not binding.is_copy

    def gathered(
        self, node: Node, scope: Scope, parent: int, expected: Expr = None, annotation: Node | None = None
    ) -> Expr:
        """The value of an expression that `gathers_functions`. Its members' ids start with that of `parent`."""
        index = self.facts.define("", "anonymous", parent, d.UNREACHABLE)
        literal = self.literal_in(node)
        wrapper = literal.parent if literal != node else None
        if annotation is None and wrapper is not None and wrapper.type in ("as_expression", "satisfies_expression"):
            annotation = next(iter(parts(wrapper)[1:]), None)
        if annotation is not None:
            inner = Scope(scope)
            inner.source = index
            expected = self.base_type(annotation, inner)
            self.facts.definitions[index].detail.bases = (bounded(expected),)
        self.fill(index, literal, scope, self.kept(expected))
        return InstanceOf(Defined(index))

    def fill(self, owner: int, literal: Node, scope: Scope, expected: Expr = None) -> None:
        for each in parts(literal):
            key, value = self.entry(each)
            name = "" if key is None else self.key(key)
            if key is not None and value is not None and name:
                self.add_member(owner, key, value, each, scope, expected and Member(expected, name, VALUES))
            elif key is None:
                detail = self.facts.definitions[owner].detail
                detail.bases = (bounded(self.visit(value, scope)), *detail.bases)
            else:
                self.visit(key, scope)
                self.visit(value, scope)

    def add_member(
        self, owner: int, key: Node, node: Node, whole: Node, scope: Scope, expected: Expr = None, flags: int = 0
    ) -> None:
        """Define a property of an object, a prototype or a module."""
        name, value = self.key(key), self.literal_in(node)
        holder = self.facts.definitions[owner].kind
        is_object = holder in ("anonymous", "class")
        if value.type in FUNCTIONS_AND_METHODS:
            flags |= self.member_flags(value, name) if is_object else 0
            index = self.facts.define(name, "method" if is_object else "function", owner, flags)
            self.place_function(index, whole, key, value)
            if value.type == "arrow_function":
                self.function(index, value, scope, scope.frame.this, scope.frame.class_index, expected)
            else:
                this = (This(owner) if not flags & d.STATIC else Defined(owner)) if is_object else MembersOf(owner)
                self.function(index, value, scope, this, owner if is_object else 0, expected)
            if holder in ("anonymous", "namespace"):
                self.holds(index, key, scope, self.holders.get(owner, owner))
        elif value.type == "class":
            index = self.facts.define(name, "class", owner, flags)
            self.facts.place(index, whole, key)
            self.class_(index, value, value, scope)
            if holder == "anonymous":
                self.holds(index, key, scope, owner)
        elif value is node and self.names_a_definition(value, scope):
            target = self.named(value, scope, "references", alias=name)
            self.facts.define(name, "alias", owner, flags, bounded(target))
        else:
            index = self.facts.define(name, "field", owner, flags)
            if self.gathers_functions(value, scope) and self._depth_of(owner) < 2 * _MAX_NESTING:
                held = self.gathered(node, scope, index, expected)
            else:
                held = self.expect(node, scope, expected)
            self.facts.definitions[index].detail.value = bounded(None if value.type in ("null", "undefined") else held)

    def _depth_of(self, index: int) -> int:
        depth = 0
        while index:
            index, depth = self.facts.definitions[index].parent, depth + 1
        return depth

    def returned(self, node: Node, scope: Scope) -> Expr:
        if scope.frame.is_named and self.gathers_functions(self.literal_in(node), scope):
            return self.gathered(node, scope, scope.definition, scope.frame.result)
        return super().returned(node, scope)
