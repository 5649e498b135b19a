"""Expressions other than calls. Operators, `?` and `for` read members that the library's description declares."""

import re
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import TYPES, Call, Expr, InstanceOf, Lambda, Member, Name, ParameterOf, RecordOf, Unwrap
from graphd.languages.builder import bounded
from graphd.languages.nodes import field_parts
from graphd.languages.rust.paths import (
    OPERATOR_TRAITS,
    PRIMITIVES,
    UNIT,
    first,
    first_child,
    member,
    standard,
    tuple_of,
)
from graphd.languages.rust.patterns import Patterns, is_variant
from graphd.languages.rust.scope import FIELDS, TERMS, Local, Scope
from graphd.languages.walker import parts

NUMBER: Final = standard("Number")
NONE: Final = standard("Option")

_SUFFIX: Final = re.compile(r"(?:[iu](?:\d+|size)|(?<![a-fx])f(?:32|64))$")
_ONLY_LITERALS: Final = re.compile(
    rb"""(?:[\s,()\[\]&;.-]++|\d\w*+|b?'(?:\\.)?[^']*+'|b?"(?:[^"\\]++|\\.)*+"|//[^\n]*+|true\b|false\b)*+"""
)
_LARGE_TABLE_BYTES: Final = 300
_MAX_BRANCHES: Final = 3
"""All branches have one type, so a few are enough to find it."""


def has_holes(type_: Expr) -> bool:
    return type_ is None or (isinstance(type_, InstanceOf) and any(map(has_holes, type_.arguments)))


def is_vague(value: Expr) -> bool:
    """Whether it is an empty container or the like, which does not tell what it would hold."""
    if isinstance(value, Call):
        callee = value.callee
        if isinstance(callee, Name):
            return callee.name == "Err"
        return isinstance(callee, Member) and callee.name in ("new", "default", "with_capacity") and is_variant(callee)
    if isinstance(value, RecordOf):
        return any(map(is_vague, value.values))
    return value in (None, NONE, NUMBER) or (isinstance(value, InstanceOf) and value.arguments == (None,))


def or_its_type(path: Expr) -> Expr:
    """A unit struct is a type with a constant of the same name, and among a macro's tokens a path may be either."""
    is_either = isinstance(path, (Name, Member)) and path.name[:1].isupper() and not is_variant(path)
    return replace(path, space=TERMS | TYPES) if is_either and path is not None else path


def any_branch(values: list[Expr]) -> Expr:
    telling = sorted(dict.fromkeys(each for each in values if each is not None), key=is_vague)[:_MAX_BRANCHES]
    return bounded(first(*telling)) or first(*telling[:1])


class Expressions(Patterns):
    _hinted: Node | None = None
    _hint: Expr = None

    def expecting(self, node: Node | None, scope: Scope, hint: Expr) -> Expr:
        """Visit a node whose type its surroundings tell."""
        self._hinted, self._hint = node, hint
        return self.visit(node, scope)

    def hint(self, node: Node) -> Expr:
        """Ask before visiting anything else."""
        return self._hint if node is self._hinted else None

    def local(self, node: Node | None, scope: Scope) -> Local | None:
        return scope.locals.get(self.name(node)) if node is not None and node.type == "identifier" else None

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = self.name(node)
        if (local := scope.locals.get(name)) is not None:
            return local.value
        if name == "None":
            return NONE
        target = self.lone_name(name, scope, TERMS)
        self.record(name, or_its_type(target), "references", scope, node)
        return scope.self_type if name == "Self" else target

    def on_self(self, node: Node, scope: Scope) -> Expr:
        local = scope.locals.get("self")
        return None if local is None else local.value

    def on_scoped_identifier(self, node: Node, scope: Scope) -> Expr:
        target = self.path(node, scope, TERMS)
        if (name := self.last_name(node)) is not None:
            self.record(self.name(name), or_its_type(target), "references", scope, name)
        return target

    def on_generic_function(self, node: Node, scope: Scope) -> Expr:
        self.type_arguments(node, scope)
        return self.visit(node.child_by_field_name("function"), scope)

    def receiver(self, node: Node | None, scope: Scope, hint: Expr = None) -> Expr:
        value = self.expecting(node, scope, hint)
        # No item with members is named in lower case: this is a local that a macro binds.
        return None if isinstance(value, Name) and value.name[:1].islower() else value

    def on_field_expression(self, node: Node, scope: Scope) -> Expr:
        base, field = self.receiver(node.child_by_field_name("value"), scope), node.child_by_field_name("field")
        return None if base is None or field is None else Member(base, self.name(field), FIELDS)

    def on_struct_expression(self, node: Node, scope: Scope) -> Expr:
        name = node.child_by_field_name("name")
        arguments: tuple[Expr, ...] = ()
        if name is not None and name.type == "generic_type_with_turbofish":
            arguments = self.type_arguments(name, scope)
            name = name.child_by_field_name("type")
        path = self.named(name, scope, TYPES | TERMS, "calls")
        names, values = [], []
        fields: Expr = InstanceOf(path, arguments)
        if is_variant(path):
            fields = first(fields, ParameterOf(path, 0))
        for each in field_parts(node, "body"):
            label = each.child_by_field_name("field")
            inner = each.child_by_field_name("value") or next(reversed(each.named_children), None)
            if each.type == "base_field_initializer":
                self.expecting(inner, scope, fields)
            elif inner is not None:
                names.append(self.name(label or inner))
                values.append(self.expecting(inner, scope, Member(fields, names[-1], FIELDS)))
        if path is None or arguments or self.last_word(name) == "Self":
            return None if path is None else fields
        return bounded(Call(path, tuple(values), tuple(names))) or Call(path)

    def on_closure_expression(self, node: Node, scope: Scope) -> Expr:
        expected = self.hint(node)
        inner = scope.nested()
        types: list[Expr] = []
        listed = node.child_by_field_name("parameters")
        for each in () if listed is None else listed.children:
            if each.is_extra or not (each.is_named or each.type == "_") or each.type == "attribute_item":
                continue
            is_typed = each.type == "parameter"
            given = self.visit(each.child_by_field_name("type"), scope) if is_typed else None
            inferred = None if expected is None else ParameterOf(expected, len(types))
            value = first(inferred, given) if has_holes(given) else given
            self.bind(each.child_by_field_name("pattern") if is_typed else each, value, inner)
            types.append(given)
        declared = self.visit(node.child_by_field_name("return_type"), scope)
        inner.returns = declared or (None if expected is None else bounded(Call(expected)))
        result = self.expecting(node.child_by_field_name("body"), inner, inner.returns)
        return Lambda(tuple(types), declared or bounded(result))

    def on_let_declaration(self, node: Node, scope: Scope) -> Expr:
        declared = self.visit(node.child_by_field_name("type"), scope)
        value = self.expecting(node.child_by_field_name("value"), scope, declared)
        self.visit(node.child_by_field_name("alternative"), scope)
        pattern = node.child_by_field_name("pattern")
        is_open = has_holes(declared)
        self.bind(pattern, first(bounded(value), declared) if is_open else declared, scope)
        if is_open and is_vague(value) and (local := self.local(pattern, scope)) is not None:
            local.is_open = True
        return None

    def on_let_condition(self, node: Node, scope: Scope) -> Expr:
        self.bind(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("value"), scope), scope)
        return None

    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        left = node.child_by_field_name("left")
        value = self.expecting(node.child_by_field_name("right"), scope, self.visit(left, scope))
        local = self.local(left, scope)
        if local is not None and local.is_open and (local.value is None or not is_vague(value)):
            local.value, local.is_open = bounded(first(value, local.value)), is_vague(value)
        return UNIT

    def on_if_expression(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        values = []
        branch: Node | None = node
        while branch is not None and branch.type == "if_expression":
            inner = scope.nested()
            self.visit(branch.child_by_field_name("condition"), inner)
            values.append(self.expecting(branch.child_by_field_name("consequence"), inner, hint))
            otherwise = branch.child_by_field_name("alternative")
            branch = None if otherwise is None else next(iter(parts(otherwise)), None)
        return None if branch is None else any_branch([*values, self.expecting(branch, scope, hint)])

    def on_match_expression(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        subject = bounded(self.visit(node.child_by_field_name("value"), scope))
        body = node.child_by_field_name("body")
        values = []
        for arm in () if body is None else body.named_children:
            inner = scope.nested()
            if (pattern := arm.child_by_field_name("pattern")) is None:
                self.visit(arm, inner)
                continue
            self.bind(first_child(pattern), subject, inner)
            self.visit(pattern.child_by_field_name("condition"), inner)
            values.append(self.expecting(arm.child_by_field_name("value"), inner, hint))
        return any_branch(values)

    def on_while_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_children(node, scope.nested())
        return None

    def on_for_expression(self, node: Node, scope: Scope) -> Expr:
        each = member(self.visit(node.child_by_field_name("value"), scope), "__each")
        inner = scope.nested()
        self.bind(node.child_by_field_name("pattern"), each, inner)
        self.visit(node.child_by_field_name("body"), inner)
        return None

    def on_return_expression(self, node: Node, scope: Scope) -> Expr:
        for each in node.named_children:
            self.expecting(each, scope, scope.returns)
        return None

    def on_tuple_expression(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        items = enumerate(each for each in parts(node) if each.type != "attribute_item")
        return tuple_of([self.expecting(each, scope, member(hint, str(position), FIELDS)) for position, each in items])

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        hint, inner = self.hint(node), parts(node)
        for each in inner[:-1]:
            self.visit(each, scope)
        return self.expecting(inner[-1], scope, hint) if inner else None

    on_unsafe_block = on_const_block = on_reference_expression = on_parenthesized_expression

    def on_async_block(self, node: Node, scope: Scope) -> Expr:
        inner = scope.nested()
        inner.returns = None
        return standard("Future", self._operand(node, inner))

    def _operand(self, node: Node, scope: Scope) -> Expr:
        values = [self.visit(each, scope) for each in parts(node)]
        return values[0] if values else None

    def on_try_expression(self, node: Node, scope: Scope) -> Expr:
        hint, inner = self.hint(node), parts(node)
        expected = None if hint is None else standard("Result", hint, None)
        return member(self.expecting(inner[0], scope, expected), "__output") if inner else None

    def on_await_expression(self, node: Node, scope: Scope) -> Expr:
        value = self._operand(node, scope)
        return None if value is None else Unwrap(value, "__awaited")

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        value = self._operand(node, scope)
        start = self.source[node.start_byte : node.start_byte + 2]
        # One `*` is most often that of a reference, and where it is not, members are found through the pointer anyway.
        name = "__target" if start == b"**" else {b"-": "__Neg", b"!": "__Not"}.get(start[:1], "__pointee")
        return None if value is None else Unwrap(value, name)

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left = self.visit(node.child_by_field_name("left"), scope)
        right = self.visit(node.child_by_field_name("right"), scope)
        operator = node.child_by_field_name("operator")
        trait = None if operator is None else OPERATOR_TRAITS.get(operator.type)
        if trait is None:
            return PRIMITIVES["bool"]
        operand = right if left is NUMBER else left
        return operand if operand is None or operand is NUMBER else Unwrap(operand, f"__{trait}")

    def on_type_cast_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("value"), scope)
        return self.visit(node.child_by_field_name("type"), scope)

    def on_index_expression(self, node: Node, scope: Scope) -> Expr:
        is_range = any(each.type == "range_expression" for each in node.named_children)
        return member(self._operand(node, scope), "__part" if is_range else "__element")

    def on_range_expression(self, node: Node, scope: Scope) -> Expr:
        return standard("Range", any_branch([self.visit(each, scope) for each in parts(node)]))

    def on_array_expression(self, node: Node, scope: Scope) -> Expr:
        start, end = node.start_byte, node.end_byte
        hint = member(self.hint(node), "__element")
        items = parts(node)
        if end - start > _LARGE_TABLE_BYTES and _ONLY_LITERALS.fullmatch(self.source, start, end):
            del items[1:]
        values = [self.expecting(each, scope, hint) for each in items]
        return standard("Slice", any_branch(values[: 1 if node.child_by_field_name("length") else _MAX_BRANCHES]))

    def on_integer_literal(self, node: Node, scope: Scope) -> Expr:
        suffix = _SUFFIX.search(self.text(node)) if node.end_byte - node.start_byte > 2 else None
        return NUMBER if suffix is None else PRIMITIVES.get(suffix[0], NUMBER)

    on_float_literal = on_integer_literal

    def on_string_literal(self, node: Node, scope: Scope) -> Expr:
        return standard("Slice", PRIMITIVES["u8"]) if self._is_bytes(node) else PRIMITIVES["str"]

    on_raw_string_literal = on_string_literal

    def on_char_literal(self, node: Node, scope: Scope) -> Expr:
        return PRIMITIVES["u8" if self._is_bytes(node) else "char"]

    def on_boolean_literal(self, node: Node, scope: Scope) -> Expr:
        return PRIMITIVES["bool"]

    def _is_bytes(self, literal: Node) -> bool:
        return self.source.startswith(b"b", literal.start_byte)
