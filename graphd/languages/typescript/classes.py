"""Classes, interfaces, type aliases and enums."""

from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import NOTHING, ClassOf, Defined, Expr, InstanceOf, Lambda, Member, This, either
from graphd.languages.builder import bounded
from graphd.languages.nodes import field_parts, has_token
from graphd.languages.typescript.annotations import operands
from graphd.languages.typescript.conventions import CALL, DEFAULT, INDEX, TAGS_OF
from graphd.languages.typescript.functions import Functions
from graphd.languages.typescript.names import FUNCTIONS, NESTED, unwrapped
from graphd.languages.typescript.scope import Binding, Frame, Scope
from graphd.languages.walker import parts

_METHODS: Final = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS: Final = frozenset({"public_field_definition", "field_definition", "property_signature"})
_MARKS: Final = {
    "static": d.STATIC,
    "get": d.PROPERTY,
    "set": d.PROPERTY,
    "?": d.OPTIONAL,
    "static get": d.STATIC | d.PROPERTY,
}
_CALLED_BY_THE_RUNTIME: Final = frozenset({"toString", "toJSON", "valueOf", "then", "handleEvent"})
_WITH_A_TEMPLATE: Final = (b"@Component", b"@Directive", b"@Pipe")
"""Decorators of classes whose members are used from markup."""
_NAMED_TYPES: Final = frozenset({"type_identifier", "nested_type_identifier", "generic_type"})


class Classes(Functions):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self.receiver_fields: dict[tuple[int, str], list[Expr]] = {}
        """What methods assign to properties of their receiver."""

    def on_class(self, node: Node, scope: Scope) -> Expr:
        """A class expression that is bound to no name."""
        name = node.child_by_field_name("name")
        index = self.facts.define(
            self.text(name) if name else "", "class" if name else "anonymous", scope.definition, NESTED
        )
        if name is not None:
            self.facts.place(index, node, name)
            self.holds(index, name, scope)
        self.class_(index, node, node, scope)
        return Defined(index)

    def holds(self, index: int, node: Node, scope: Scope, source: int | None = None) -> None:
        """What holds a function or a class as a value uses it, since it may be handed to anything."""
        name = self.facts.definitions[index].name
        self.facts.use(name, Defined(index), "references", scope.source if source is None else source, node)

    def class_(self, index: int, node: Node, whole: Node, scope: Scope) -> None:
        inner = Scope(scope, index, Frame(ClassOf(This(index)), index))
        if node.type == "class" and (name := node.child_by_field_name("name")) is not None:
            inner.names[self.text(name)] = inner.types[self.text(name)] = Binding(
                Defined(index), self.facts.definitions[index].name
            )
        tags = self.tags_of(node)
        self.define_type_parameters(node, inner)
        self.define_templates(tags, inner)
        decorators = [each for holder in {node, whole} for each in holder.children_by_field_name("decorator")]
        self._decorate(index, sorted(decorators, key=lambda each: each.start_byte), inner)
        bases: list[Expr] = []
        for heritage in (each for each in node.named_children if each.type == "class_heritage"):
            for clause in parts(heritage):
                if clause.type == "implements_clause":
                    bases += [self.base_type(each, inner) for each in parts(clause)]
                else:
                    extended = self._extend(index, clause, inner)
                    bases.append(self.commented_type(tags, "extends", inner) or extended)
        self.facts.definitions[index].detail.bases = tuple(map(bounded, bases))
        start = len(self.facts.definitions)
        self.members(node.child_by_field_name("body"), inner)
        if any(self.source.startswith(_WITH_A_TEMPLATE, each.start_byte) for each in decorators):
            for member in self.facts.definitions[start:]:
                member.flags |= 0 if member.flags & d.PRIVATE else d.ENTRY

    def _extend(self, index: int, clause: Node, scope: Scope) -> Expr:
        node = clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
        if node is None:
            return None
        base = self.named(node, scope, "inherits")
        last = node.child_by_field_name("property") or node
        binding = scope.find(self.text(node)) if node.type == "identifier" else None
        if last.type.endswith("identifier"):
            self.superclasses[index] = (binding.spelling if binding else self.text(last), base)
        return base and InstanceOf(base, self.type_arguments(clause, scope))

    def base_type(self, node: Node, scope: Scope) -> Expr:
        if node.type == "generic_type":
            return self.on_generic_type(node, scope, "inherits")
        return (
            self.on_type_identifier(node, scope, "inherits") if node.type in _NAMED_TYPES else self.visit(node, scope)
        )

    def _decorate(self, index: int, decorators: list[Node], scope: Scope) -> None:
        for decorator in decorators:
            self.facts.definitions[index].flags |= d.ENTRY
            self.visit(decorator, scope)

    def members(self, body: Node | None, scope: Scope) -> None:
        decorators: list[Node] = []
        signatures: set[tuple[str, int]] = set()
        for node in parts(body) if body else ():
            kind = node.type
            if kind == "decorator":
                decorators.append(node)
                continue
            if kind in _METHODS or kind in _FIELDS:
                self._member(node, decorators, signatures, scope)
            elif kind == "index_signature":
                held = self.visit(node, scope)
                self.facts.define(INDEX, "field", scope.definition, d.OPTIONAL, Lambda((), held))
                self.facts.define(DEFAULT, "field", scope.definition, d.OPTIONAL, held)
            elif kind in ("call_signature", "construct_signature"):
                self.facts.define(CALL, "field", scope.definition, 0, self.visit(node, scope))
            else:
                self.visit(node, scope)
            decorators = []

    def _member(self, node: Node, leading: list[Node], signatures: set[tuple[str, int]], scope: Scope) -> None:
        owner = scope.definition
        key = node.child_by_field_name("name") or node.child_by_field_name("property")
        if key is None:
            return
        name = self.member_key(key, scope)
        flags = self.member_flags(node, name)
        this = ClassOf(This(owner)) if flags & d.STATIC else This(owner)
        decorators = [*leading, *node.children_by_field_name("decorator")]
        value = node.child_by_field_name("value")
        function = node if node.type in _METHODS else value and unwrapped(value)
        if function is None or (function is not node and function.type not in FUNCTIONS):
            self._field(node, name, flags, decorators, Scope(scope, frame=Frame(this, owner)))
            return
        if node.type == "method_signature":
            signatures.add((name, flags & d.STATIC))
        elif (name, flags & d.STATIC) in signatures:
            flags |= d.UNREACHABLE  # callers see only the overloads
        index = self.facts.define(name or self.text(key), "method", owner, flags if name else flags | d.ENTRY)
        self.place_function(index, node, key, function, leading[0] if leading else None)
        header = Scope(scope, index)
        self._decorate(index, decorators, header)
        expected = self.visit(node.child_by_field_name("type"), header)
        self.function(index, function, scope, this, owner, expected)

    def member_flags(self, node: Node, name: str) -> int:
        flags = d.PRIVATE if name.startswith("#") else 0
        for child in node.children:
            flags |= _MARKS.get(child.type, 0)
            if child.type == "accessibility_modifier" and self.text(child) == "private":
                flags |= d.PRIVATE
        if name == "constructor":
            return flags | d.CONSTRUCTOR
        return flags | d.ENTRY if name in _CALLED_BY_THE_RUNTIME or name.startswith("[") else flags

    def _field(self, node: Node, name: str, flags: int, decorators: list[Node], scope: Scope) -> None:
        for decorator in decorators:
            self.visit(decorator, scope)
        annotation, initial = node.child_by_field_name("type"), node.child_by_field_name("value")
        declared = (
            self.visit(annotation, scope) if annotation else self.commented_type(self.tags_of(node), "type", scope)
        )
        value = self.expect(initial, scope, declared)
        is_constant = initial is not None and (initial.type == "as_expression" or has_token(node, "readonly"))
        if tags := self.tags_allowed_by(annotation or (initial if is_constant else None), node):
            self.facts.define(TAGS_OF + name, "alias", scope.definition, flags, tags)
        if annotation is None and declared is None and (initial is None or value is NOTHING):
            self.receiver_fields.setdefault((scope.definition, name), [])
        else:
            self.facts.define(
                name, "field", scope.definition, flags, bounded(declared if annotation else declared or value)
            )

    def define_receiver_fields(self) -> None:
        declared = {(each.parent, each.name) for each in self.facts.definitions} if self.receiver_fields else set()
        for (owner, name), values in self.receiver_fields.items():
            if (owner, name) not in declared:
                # What is assigned in one place and unknown in another is taken to be of one type, as the compiler does.
                telling = [each for each in values if each is not None and each != Member(This(owner), name)]
                value = bounded(either(*telling)) if any(each is not NOTHING for each in telling) else None
                self.facts.define(name, "field", owner, d.INFERRED | d.ASSIGNED, value)

    def interface(self, index: int, node: Node, scope: Scope) -> None:
        inner = Scope(scope, index, Frame(None, index))
        self.define_type_parameters(node, inner)
        listed = [
            each for clause in node.named_children if clause.type == "extends_type_clause" for each in parts(clause)
        ]
        self._shape(index, listed, [node.child_by_field_name("body")], inner)

    def _shape(self, index: int, bases: list[Node], bodies: list[Node | None], scope: Scope) -> None:
        definition = self.facts.definitions[index]
        definition.detail.bases = tuple([bounded(self.base_type(each, scope)) for each in bases])
        start = len(self.facts.definitions)
        for body in bodies:
            self.members(body, scope)
        own = [each for each in self.facts.definitions[start:] if each.parent == index]
        # Everything fits a type that asks for nothing, which makes nothing an implementation of it.
        if any(not each.flags & d.OPTIONAL for each in own):
            definition.flags |= d.STRUCTURAL

    def type_alias(self, index: int, node: Node, scope: Scope) -> None:
        """An alias that lists members is as good as an interface."""
        inner = Scope(scope, index, Frame())
        self.define_type_parameters(node, inner)
        value = node.child_by_field_name("value")
        pieces = [] if value is None else operands(value) if value.type == "intersection_type" else [value]
        bodies: list[Node | None] = [each for each in pieces if each.type == "object_type"]
        bases = [each for each in pieces if each.type != "object_type"]
        is_copy = any(each is not None and self.copied_type(each) for each in bodies)
        if (
            bodies
            and not is_copy
            and all(each.type in _NAMED_TYPES and self.text(each) not in inner.types for each in bases)
        ):
            self._shape(index, bases, bodies, inner)
        else:
            self.facts.definitions[index].flags |= d.TYPE_ALIAS
            self.facts.definitions[index].detail.value = bounded(self.visit(value, inner))

    def enum(self, index: int, node: Node, scope: Scope) -> None:
        inner = Scope(scope, index)
        for each in field_parts(node, "body"):
            name = self.key(each.child_by_field_name("name") or each)
            self.visit(each.child_by_field_name("value"), inner)
            inner.names[name] = Binding()
            self.facts.define(name, "field", index, d.STATIC, InstanceOf(Defined(index)))
