"""Types. Each evaluates to an instance of itself."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import (
    NOTHING,
    Call,
    ClassOf,
    Defined,
    Expr,
    Index,
    InstanceOf,
    Lambda,
    ParameterOf,
    RecordOf,
    This,
    TupleOf,
    Unwrap,
    builtin,
    either,
)
from graphd.languages.nodes import field_parts, has_token
from graphd.languages.spaces import ONLY_A_TYPE
from graphd.languages.typescript.conventions import AWAITED, TAGS_OF
from graphd.languages.typescript.names import BOOLEAN, NUMBER, STRING, Names, first_part
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.walker import parts

_PREDEFINED: Final[dict[str, Expr]] = {
    "string": STRING,
    "number": NUMBER,
    "bigint": NUMBER,
    "boolean": BOOLEAN,
    "void": NOTHING,
    "never": NOTHING,
    "undefined": NOTHING,
}
_OPERATORS: Final = frozenset({"ReturnType", "InstanceType", "Awaited", "Parameters", "Exclude", "Extract"})
_LITERALS: Final = frozenset({"number", "true", "false", "null", "undefined"})
_ENUM_MEMBER: Final = re.compile(rb"(?:\w+\.)?[A-Z]\w*(\.\w+)")
_MAPPED_TYPE: Final = re.compile(
    rb"\{\s*(?:[-+]?readonly\s+)?\[(?P<key>\w+) in keyof (?P<type>\w+)\][-+]?\??:\s*"
    rb"(?P<wrapper>(?:Deep|Recursive|NonNullable)\w*<)?(?P=type)\[(?P=key)\](?(wrapper)>)"
    rb"(?:\s*\|\s*(?:null|undefined))*[\s;,]*\}"
)
_PARAMETERS_KEPT: Final = 3
THIS_POSITION: Final = 7
"""Where a function type keeps the type of `this`, past the parameters that callbacks really have."""


def awaited(value: Expr) -> Expr:
    return None if value is None else Unwrap(value, AWAITED)


def position_in(subscript: str) -> int | None:
    """The item of a tuple that a subscript picks, if it is a small number."""
    return int(subscript) if subscript.isdecimal() and len(subscript) < 4 else None


class Annotations(Names):
    def on_type_annotation(self, node: Node, scope: Scope) -> Expr:
        return self.visit(first_part(node), scope)

    on_parenthesized_type = on_readonly_type = on_optional_type = on_literal_type = on_type_annotation
    on_constraint = on_default_type = on_type_query = on_type_predicate_annotation = on_type_annotation
    on_opting_type_annotation = on_omitting_type_annotation = on_adding_type_annotation = on_type_annotation
    on_asserts_annotation = on_asserts = on_rest_type = on_flow_maybe_type = on_type_annotation

    def on_predefined_type(self, node: Node, scope: Scope) -> Expr:
        return _PREDEFINED.get(self.text(node))

    def on_type_identifier(self, node: Node, scope: Scope, kind: d.UseKind = "references") -> Expr:
        named = self.type_named(node, scope, kind)
        return named and InstanceOf(named)

    on_nested_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node, scope: Scope, kind: d.UseKind = "references") -> Expr:
        head = node.named_children[0]
        arguments = self.type_arguments(node, scope)
        if arguments and (name := self.text(head)) in _OPERATORS and scope.find_type(name) is None:
            return _operated(name, arguments)
        named = self.type_named(head, scope, kind)
        return named and InstanceOf(named, arguments)

    def type_arguments(self, node: Node, scope: Scope) -> tuple[Expr, ...]:
        given = node.child_by_field_name("type_arguments")
        return () if given is None else tuple([self.visit(each, scope) for each in parts(given)])

    def on_this_type(self, node: Node, scope: Scope) -> Expr:
        return This(scope.frame.class_index) if scope.frame.class_index else None

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return builtin("Array", self.visit(first_part(node), scope))

    def on_union_type(self, node: Node, scope: Scope) -> Expr:
        return either(*[self.visit(each, scope) for each in operands(node)])

    on_intersection_type = on_union_type

    def on_tuple_type(self, node: Node, scope: Scope) -> Expr:
        items = parts(node)
        types = [self.visit(each.child_by_field_name("type") or each, scope) for each in items]
        spread = [self.source.startswith(b"...", each.start_byte) for each in items]
        if not any(spread):
            return TupleOf(tuple(types))
        elements = [type_ and Index(type_) if is_rest else type_ for type_, is_rest in zip(types, spread, strict=True)]
        return builtin("Array", either(*elements))

    def on_lookup_type(self, node: Node, scope: Scope) -> Expr:
        base, key = self.visit(first_part(node), scope), node.named_children[-1]
        literal = first_part(key) if key.type == "literal_type" else None
        if literal is not None and literal.type == "string":
            return self.member(base, literal, scope)
        self.visit(key, scope)
        return base and Index(base, position_in(self.text(key)))

    def on_template_literal_type(self, node: Node, scope: Scope) -> Expr:
        self.visit_children(node, scope)
        return STRING

    on_index_type_query = on_template_literal_type

    def on_type_predicate(self, node: Node, scope: Scope) -> Expr:
        proven = self.visit(node.child_by_field_name("type"), scope)
        subject, function = self.text(node.named_children[0]), node.parent
        if subject == "this":
            return builtin("ThisGuard", proven)
        while function is not None and (listed := function.child_by_field_name("parameters")) is None:
            function = function.parent
        first = first_part(listed) if function is not None and listed is not None else None
        pattern = first and first.child_by_field_name("pattern")
        return builtin("Guard", proven) if pattern is not None and self.text(pattern) == subject else BOOLEAN

    def on_conditional_type(self, node: Node, scope: Scope) -> Expr:
        """It is known only where the test makes no difference."""
        inner = Scope(scope)
        branches = [self.visit(each, inner) for each in parts(node)][2:]
        telling = set(branches) - {NOTHING}
        return telling.pop() if len(telling) == 1 else None

    def copied_type(self, node: Node) -> str:
        """The `T` of a mapped type that keeps the names and the types of `T`'s members, such as a deep `Partial`."""
        match = _MAPPED_TYPE.match(self.source, node.start_byte, node.end_byte)
        return match["type"].decode() if match else ""

    def on_infer_type(self, node: Node, scope: Scope) -> None:
        name, *rest = node.named_children
        scope.types[self.text(name)] = Binding()
        for each in rest:
            self.visit(each, scope)

    def on_index_signature(self, node: Node, scope: Scope) -> Expr:
        """What each entry holds."""
        inner = Scope(scope)
        for clause in (each for each in node.named_children if each.type == "mapped_type_clause"):
            self.on_infer_type(clause, inner)
        self.visit(node.child_by_field_name("index_type"), inner)
        return self.visit(node.child_by_field_name("type"), inner)

    def on_object_type(self, node: Node, scope: Scope) -> Expr:
        if (copied := self.copied_type(node)) and (binding := scope.find_type(copied)):
            self.visit_children(node, scope)
            return binding.value and InstanceOf(binding.value)
        members: dict[str, Expr] = {}
        others: list[Expr] = []
        for each in parts(node):
            kind, name = each.type, each.child_by_field_name("name")
            if kind == "index_signature":
                others.append(builtin("Record", STRING, self.visit(each, scope)))
            elif name is None:
                others.append(self.visit(each, scope))
            elif kind == "property_signature":
                key, annotation = self.member_key(name, scope), each.child_by_field_name("type")
                members[key] = self.visit(annotation, scope)
                if tags := self.tags_allowed_by(annotation, each):
                    members[TAGS_OF + key] = tags
            else:
                members.setdefault(self.key(name), self.on_function_type(each, scope))
        if members or not others:
            others.append(RecordOf(tuple(members), tuple(members.values())))
        return either(*others)

    def tags_allowed_by(self, node: Node | None, member: Node) -> RecordOf | None:
        """The literals and enum members that a member's type or constant is made of, if it is made of nothing else."""
        while node is not None and node.type in ("type_annotation", "as_expression"):
            node = first_part(node)
        if node is None:
            return None
        tags = tuple([self.tag(each) for each in (operands(node) if node.type == "union_type" else (node,))])
        if not all(tags):
            return None
        tags += ("undefined",) if has_token(member, "?") else ()
        return RecordOf(tags, (NOTHING,) * len(tags))

    def tag(self, node: Node) -> str:
        """What a literal or an enum's member is compared by. It is empty for anything else."""
        if node.type in ("literal_type", "type_query"):
            node = first_part(node) or node
        kind = node.type
        if kind in ("nested_type_identifier", "member_expression"):
            match = _ENUM_MEMBER.fullmatch(self.source, node.start_byte, node.end_byte)
            return match[1].decode() if match else ""
        return f"'{self.string(node)}" if kind == "string" else self.text(node) if kind in _LITERALS else ""

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        inner = self.with_erased_type_parameters(node, scope)
        parameters = field_parts(node, "parameters")
        types = [self.visit(each.child_by_field_name("type"), inner) for each in parameters]
        this = types.pop(0) if parameters and self._is_this(parameters[0]) else None
        if parameters and self.source.startswith(b"...", parameters[-1].start_byte):
            rest = types.pop()
            types += [rest and Index(rest, position) for position in range(_PARAMETERS_KEPT)]
        if this is not None:
            types = [*(types + [None] * THIS_POSITION)[:THIS_POSITION], this]
        result = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        return Lambda(tuple(types), self.visit(result, inner))

    on_constructor_type = on_call_signature = on_construct_signature = on_function_type

    def _is_this(self, parameter: Node) -> bool:
        pattern = parameter.child_by_field_name("pattern")
        return pattern is not None and pattern.type == "this"

    def define_type_parameters(self, node: Node, scope: Scope) -> None:
        """Give the scope's definition the type parameters that `node` lists."""
        defined = []
        for each, name in self._type_parameters(node):
            index = self.facts.define(name, "type_parameter", scope.definition, ONLY_A_TYPE)
            scope.types[name] = Binding(Defined(index))
            defined.append((each, index))
        for each, index in defined:
            self.facts.definitions[index].detail.value = self._bound(each, scope)

    def with_erased_type_parameters(self, node: Node, scope: Scope) -> Scope:
        """A function with no definition has nowhere to keep type parameters, so each is its bound."""
        for each, name in self._type_parameters(node):
            scope = Scope(scope)
            binding = scope.types[name] = Binding()
            bound = self._bound(each, scope)
            binding.value = bound and ClassOf(bound)
        return scope

    def _type_parameters(self, node: Node) -> list[tuple[Node, str]]:
        listed = node.child_by_field_name("type_parameters")
        named = [(each, each.child_by_field_name("name")) for each in listed.named_children] if listed else []
        return [(each, self.text(name)) for each, name in named if name is not None]

    def _bound(self, parameter: Node, scope: Scope) -> Expr:
        constraint = self.visit(parameter.child_by_field_name("constraint"), scope)
        default = self.visit(parameter.child_by_field_name("value"), scope)
        return constraint or default


def operands(node: Node) -> list[Node]:
    """The operands of a chain of one type operator, which nests as deep as it is long."""
    found: list[Node] = []
    waiting = [node]
    while waiting:
        each = waiting.pop()
        if each.kind_id == node.kind_id:
            waiting += reversed(parts(each))
        else:
            found.append(each)
    return found


def _operated(name: str, arguments: tuple[Expr, ...]) -> Expr:
    operand = arguments[0]
    if operand is None or name == "Extract":
        return None
    if name == "Parameters":
        return TupleOf(tuple([ParameterOf(operand, position) for position in range(_PARAMETERS_KEPT)]))
    return operand if name == "Exclude" else awaited(operand) if name == "Awaited" else Call(operand)
