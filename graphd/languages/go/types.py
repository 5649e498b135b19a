"""Type literals, signatures and type declarations."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    OPTIONAL,
    PRIVATE,
    RECEIVER,
    STRUCTURAL,
    TYPE_ALIAS,
    UNREACHABLE,
    Kind,
    Parameter,
)
from graphd.facts.expressions import NOTHING, ClassOf, Defined, Expr, InstanceOf, Lambda, TupleOf, builtin
from graphd.languages.go.expressions import as_type
from graphd.languages.go.scope import Scope
from graphd.languages.go.statements import Statements, named_in
from graphd.languages.go.vocabulary import SIGNATURE, UNDERLYING, is_exported
from graphd.languages.walker import parts

_KINDS: Final[dict[str, Kind]] = {"struct_type": "class", "interface_type": "interface"}
_CONTAINERS: Final = ("slice_type", "array_type", "map_type", "channel_type")
_EMBEDDABLE: Final = ("type_identifier", "qualified_type", "generic_type")
_THE_RECEIVER: Final = Parameter("")


def visibility(name: str) -> int:
    return 0 if is_exported(name) else PRIVATE | (UNREACHABLE | ENTRY if name == "_" else 0)


class Types(Statements):
    def on_slice_type(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("length"), scope)
        return ClassOf(builtin("slice", self.type_of(node.child_by_field_name("element"), scope)))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node, scope: Scope) -> Expr:
        key, value = (self.type_of(node.child_by_field_name(field), scope) for field in ("key", "value"))
        return ClassOf(builtin("table", key, value))

    def on_channel_type(self, node: Node, scope: Scope) -> Expr:
        return ClassOf(builtin("channel", self.type_of(node.child_by_field_name("value"), scope)))

    def on_struct_type(self, node: Node, scope: Scope) -> Expr:
        if not any(map(parts, parts(node))):
            return ClassOf(builtin("empty"))
        index = self.facts.define("struct", "anonymous", scope.owner, UNREACHABLE)
        self._fields(node, index, scope.inner(index))
        return ClassOf(InstanceOf(Defined(index)))

    def on_interface_type(self, node: Node, scope: Scope) -> Expr:
        elements = parts(node)
        if not elements:
            return ClassOf(builtin("any"))
        if len(elements) == 1 and elements[0].type == "type_elem":
            return self.visit(elements[0], scope)
        # Calls are dispatched through its methods, so it needs a name for their ids.
        index = self.facts.define("interface", "interface", scope.owner, UNREACHABLE | STRUCTURAL | PRIVATE | ENTRY)
        self.facts.place(index, node, node)
        self._requirements(node, index, scope.inner(index))
        return ClassOf(InstanceOf(Defined(index)))

    # Functions.

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        return ClassOf(self.on_func_literal(node, scope))

    def on_func_literal(self, node: Node, scope: Scope) -> Expr:
        parameters, result = self._function(node, scope.inner())
        return Lambda(tuple([each.type for each in parameters]), result)

    def describe_function(self, node: Node, name: Node, index: int, scope: Scope) -> None:
        """Place a function or method, and walk it in `scope`, which is its own."""
        body = node.child_by_field_name("body")
        self.facts.place(index, node, name, self.source[name.end_byte : body.start_byte if body else node.end_byte])
        definition = self.facts.definitions[index]
        parameters, definition.detail.value = self._function(node, scope)
        definition.detail.parameters = (_THE_RECEIVER, *parameters) if definition.flags & RECEIVER else parameters

    def _function(self, node: Node, scope: Scope) -> tuple[tuple[Parameter, ...], Expr]:
        parameters = self._parameters(node.child_by_field_name("parameters"), scope)
        returned = node.child_by_field_name("result")
        if returned is None or returned.type == "parameter_list":
            results = self._parameters(returned, scope)
        else:
            results = (Parameter("", self.type_of(returned, scope)),)
        if body := node.child_by_field_name("body"):
            for each in (*parameters, *results):
                if each.name:
                    scope.declare(each.name, builtin("slice", each.type) if each.passing == "rest" else each.type)
            self.visit_children(body, scope)
        types = tuple([each.type for each in results])
        return parameters, TupleOf(types) if len(types) > 1 else types[0] if types else NOTHING

    def _parameters(self, node: Node | None, scope: Scope) -> tuple[Parameter, ...]:
        found: list[Parameter] = []
        for group in parts(node) if node else ():
            type_ = self.type_of(group.child_by_field_name("type"), scope)
            is_rest = group.type == "variadic_parameter_declaration"
            for name in [self.text(each) for each in named_in(group, "name")] or [""]:
                found.append(Parameter(name, type_, passing="rest" if is_rest else "position"))
        return tuple(found)

    def declare_type_parameters(self, node: Node, index: int, scope: Scope) -> None:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return
        groups = {
            group: [self.type_parameter(self.text(name), index, scope) for name in named_in(group, "name")]
            for group in parts(listed)
        }
        for group, indexes in groups.items():
            bound = self.type_of(group.child_by_field_name("type"), scope)
            for each in indexes:
                self.facts.definitions[each].detail.value = bound

    def type_parameter(self, name: str, parent: int, scope: Scope) -> int:
        index = self.facts.define(name, "type_parameter", parent)
        scope.declare(name, Defined(index))
        return index

    # Declarations.

    def on_type_declaration(self, node: Node, scope: Scope) -> None:
        for spec in parts(node):
            name, literal = spec.child_by_field_name("name"), spec.child_by_field_name("type")
            if name is None or literal is None:
                self.visit(spec, scope)
                continue
            text = self.text(name)
            kind = _KINDS.get(literal.type, "type")
            is_alias = spec.type == "type_alias" and (kind == "type" or literal.named_child_count == 0)
            flags = TYPE_ALIAS if is_alias else STRUCTURAL if kind == "interface" else 0
            index = self.facts.define(text, "type" if is_alias else kind, scope.owner, flags | visibility(text))
            end = spec.end_byte if kind == "type" else literal.start_byte
            self.facts.place(index, declared_by(node, spec), name, self.source[name.end_byte : end])
            if not scope.is_top:
                scope.declare(text, Defined(index))
            inner = scope.inner(index)
            self.declare_type_parameters(spec, index, inner)
            if is_alias:
                self.facts.definitions[index].detail.value = self.type_of(literal, inner)
            else:
                self._underlying(literal, index, inner)

    def _underlying(self, literal: Node, index: int, scope: Scope) -> None:
        if literal.type == "struct_type":
            self._fields(literal, index, scope)
        elif literal.type == "interface_type":
            self._requirements(literal, index, scope)
        elif literal.type in _CONTAINERS:
            self.facts.definitions[index].detail.bases = (self.type_of(literal, scope),)
        else:
            # It has the fields and operators of the other type, but implements nothing through its methods.
            member = SIGNATURE if literal.type == "function_type" else UNDERLYING
            self.facts.define(member, "field", index, value=self.type_of(literal, scope))

    def _fields(self, struct: Node, index: int, scope: Scope) -> None:
        for field in (each for body in parts(struct) for each in parts(body)):
            names, literal = named_in(field, "name"), field.child_by_field_name("type")
            if names or literal is None:
                type_ = self.type_of(literal, scope)
            else:
                type_ = self._embed(literal, index, scope)
                plain = literal.child_by_field_name("type") or literal
                names = [plain.child_by_field_name("name") or plain]
            for name in names:
                self.facts.define(self.text(name), "field", index, value=type_)

    def _requirements(self, interface: Node, index: int, scope: Scope) -> None:
        for element in parts(interface):
            if element.type == "method_elem" and (name := element.child_by_field_name("name")):
                text = self.text(name)
                method = self.facts.define(text, "method", index, RECEIVER | visibility(text))
                self.describe_function(element, name, method, scope.inner(method))
            elif len(terms := parts(element)) != 1:
                self.visit(element, scope)
            elif terms[0].type in _EMBEDDABLE:
                self._embed(terms[0], index, scope)
            else:
                self.facts.define(UNDERLYING, "field", index, OPTIONAL, self.type_of(terms[0], scope))

    def _embed(self, literal: Node, index: int, scope: Scope) -> Expr:
        base = as_type(self.named(literal, scope, "inherits"))
        self.facts.definitions[index].detail.bases += (base,)
        return base


def declared_by(declaration: Node, spec: Node) -> Node:
    """A symbol's text takes in its keyword, unless it stands in a group."""
    return declaration if spec.end_byte == declaration.end_byte else spec
