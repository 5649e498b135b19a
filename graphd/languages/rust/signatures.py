"""Type parameters, functions and constants."""

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    RECEIVER,
    STATIC,
    TEST,
    UNREACHABLE,
    Kind,
    Parameter,
)
from graphd.facts.expressions import FILE, Defined, Expr, InstanceOf, Member, Name, either
from graphd.languages.rust.attributes import NO_ATTRIBUTES, Attributes
from graphd.languages.rust.imports import Imports
from graphd.languages.rust.paths import ASSOCIATED_TYPES, UNIT, options, standard
from graphd.languages.rust.scope import Local, Scope
from graphd.languages.spaces import ONLY_CALLABLE
from graphd.languages.walker import parts


def type_name(type_: Expr) -> str:
    """The last name of the path that a type is written with."""
    return type_.type.name if isinstance(type_, InstanceOf) and isinstance(type_.type, (Name, Member)) else ""


class Signatures(Imports):
    def define_symbol(
        self, node: Node, name: Node, kind: Kind, flags: int, scope: Scope, body: Node | None
    ) -> tuple[int, Attributes]:
        attributes = self.leading.pop(node.id, NO_ATTRIBUTES)
        flags |= scope.item_flags | attributes.flags
        if scope.member_flags is None or scope.member_flags & STATIC:
            flags |= self.visibility(node)
        index = self.facts.define(self.name(name), kind, scope.owner, flags | (scope.member_flags or 0))
        signature = self.source[name.start_byte : node.end_byte if body is None else body.start_byte]
        self.facts.place(index, node, name, signature, attributes.first)
        if attributes.nodes:
            self.postpone(self.walk_attributes, attributes, scope.inside(index))
        return index, attributes

    def type_parameters(self, node: Node, scope: Scope) -> None:
        """Define an item's type parameters in its scope, and add its `where` clause to their bounds."""
        listed = node.child_by_field_name("type_parameters")
        limits: list[tuple[str, Node | None]] = []
        for each in () if listed is None else listed.named_children:
            name = each.child_by_field_name("name")
            if name is not None and each.type != "lifetime_parameter":
                self._type_parameter(self.name(name), scope)
                limits.append((self.name(name), each.child_by_field_name("bounds")))
                self.visit(each.child_by_field_name("default_type") or each.child_by_field_name("type"), scope)
        clause = next((each for each in node.named_children if each.type == "where_clause"), None)
        for each in () if clause is None else parts(clause):
            left = each.child_by_field_name("left")
            subject = "" if left is None else self.text(left)
            head, _, rest = subject.partition("::")
            # `T::Item` is one more parameter, which stands for that associated type.
            if head in scope.generics and rest.isidentifier() and subject not in scope.generics:
                self._type_parameter(subject, scope)
            elif subject not in scope.generics:
                self.visit(left, scope)
            limits.append((subject, each.child_by_field_name("bounds")))
        for subject, bounds in limits:
            found = [self._with_its_item(each, subject, scope) for each in options(self.visit(bounds, scope))]
            if found and subject in scope.generics:
                detail = self.facts.definitions[scope.generics[subject]].detail
                detail.value = either(*options(detail.value), *found)

    def _type_parameter(self, name: str, scope: Scope) -> int:
        # The extractor finds them itself, so no scope need offer them.
        scope.generics[name] = self.facts.define(name, "type_parameter", scope.owner, UNREACHABLE)
        return scope.generics[name]

    def _with_its_item(self, bound: Expr, subject: str, scope: Scope) -> Expr:
        associated = ASSOCIATED_TYPES.get(type_name(bound))
        if associated is None or not isinstance(bound, InstanceOf) or bound.arguments or subject not in scope.generics:
            return bound
        name = f"{subject}::{associated}"
        return InstanceOf(
            bound.type, (InstanceOf(Defined(scope.generics.get(name) or self._type_parameter(name, scope))),)
        )

    def on_function_item(self, node: Node, scope: Scope) -> Expr:
        name = node.child_by_field_name("name")
        if name is None or scope.is_template:
            inner = scope.nested()
            inner.generics = scope.generics.copy()
            self._complete_function(node, None, inner)
            return None
        flags = ONLY_CALLABLE
        if self.name(name) == "main" and scope.owner == FILE:
            flags |= ENTRY
        kind: Kind = "function" if scope.member_flags is None else "method"
        index, attributes = self.define_symbol(node, name, kind, flags, scope, node.child_by_field_name("body"))
        if self.facts.definitions[index].flags & TEST and attributes.has_cases:
            self.note("tests_with_cases", self.name(name))
        self.postpone(self._complete_function, node, index, scope.inside(index))
        return None

    on_function_signature_item = on_function_item

    def _complete_function(self, node: Node, index: int | None, scope: Scope) -> None:
        self.type_parameters(node, scope)
        listed, returned = node.child_by_field_name("parameters"), node.child_by_field_name("return_type")
        body = node.child_by_field_name("body")
        parameters = []
        for each in () if listed is None else listed.named_children:
            kind = each.type
            if kind == "self_parameter":
                parameters.append(Parameter("self", scope.self_type))
                scope.locals["self"] = Local(scope.self_type)
            elif kind == "parameter":
                pattern = each.child_by_field_name("pattern")
                type_ = self.visit(each.child_by_field_name("type"), scope)
                is_named = pattern is not None and pattern.type in ("identifier", "self")
                parameters.append(Parameter(self.name(pattern) if pattern and is_named else "", type_))
                if body is not None:
                    self.bind(pattern, type_, scope)
            elif kind == "variadic_parameter":
                parameters.append(Parameter("", passing="rest"))
            elif not each.is_extra and kind != "attribute_item":
                parameters.append(Parameter("", self.visit(each, scope)))
        scope.returns = UNIT if returned is None else self.visit(returned, scope)
        if index is not None:
            definition = self.facts.definitions[index]
            is_async = any(
                each.type == "function_modifiers" and "async" in self.text(each) for each in node.children[:2]
            )
            definition.detail.value = standard("Future", scope.returns) if is_async else scope.returns
            definition.detail.parameters = tuple(parameters)
            if parameters and parameters[0].name == "self":
                definition.flags |= RECEIVER
        self.expecting(body, scope, scope.returns)

    def on_const_item(self, node: Node, scope: Scope) -> Expr:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None or scope.is_template or self.name(name) == "_":
            self.postpone(self._complete_constant, node, None, scope.inside(scope.owner))
        else:
            index, _ = self.define_symbol(node, name, "variable", ONLY_CALLABLE, scope, value)
            self.postpone(self._complete_constant, node, index, scope.inside(index))
        return None

    on_static_item = on_const_item

    def _complete_constant(self, node: Node, index: int | None, scope: Scope) -> None:
        type_ = self.visit(node.child_by_field_name("type"), scope)
        if index is not None:
            self.facts.definitions[index].detail.value = standard(scope.wrapper, type_) if scope.wrapper else type_
        scope.wrapper = ""
        self.expecting(node.child_by_field_name("value"), scope, type_)
