"""Methods, constructors and fields."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    CONSTRUCTOR,
    ENTRY,
    LOCAL,
    PRIVATE,
    STATIC,
    UNREACHABLE,
    Parameter,
)
from graphd.facts.expressions import Defined, Expr, InstanceOf, Lambda, either
from graphd.languages.java.modifiers import Modifiers, property_of
from graphd.languages.java.scope import Scope
from graphd.languages.java.statements import Statements, component_member
from graphd.languages.java.written_types import ANNOTATIONS
from graphd.languages.nodes import field_parts
from graphd.languages.spaces import ONLY_A_VALUE, ONLY_CALLABLE
from graphd.languages.walker import parts

_NO_MODIFIERS: Final = Modifiers()
_OF_EVERY_OBJECT: Final = frozenset({("equals", 1), ("hashCode", 0), ("toString", 0)})


class Members(Statements):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._annotates_tests = b"org.junit.Test" in source or b"org.junit.jupiter" in source
        self._keywords: dict[bytes, Modifiers] = {}

    def modifiers(self, declaration: Node, scope: Scope) -> Modifiers:
        """Read the modifiers, and record their annotations as uses by `scope.source`."""
        node = declaration.child(0)
        if node is None or node.type != "modifiers":
            return _NO_MODIFIERS
        text = self.source[node.start_byte : node.end_byte]
        if text in self._keywords:
            return self._keywords[text]
        keywords, annotations = [], []
        for each in node.children:
            if each.type not in ANNOTATIONS:
                keywords.append(each.type)
            elif name := each.child_by_field_name("name"):
                annotations.append(self.text(name).rpartition(".")[2])
                self.visit(each, scope)
        found = Modifiers(frozenset(keywords), frozenset(annotations))
        if not annotations:
            self._keywords[text] = found
        return found

    def visibility(self, modifiers: Modifiers, scope: Scope) -> int:
        if "private" in modifiers.keywords:
            return LOCAL | PRIVATE
        body = scope.body
        return PRIVATE if body.is_hidden or not (body.is_interface or modifiers.is_visible) else 0

    def type_parameters(self, declaration: Node, scope: Scope) -> None:
        """Define those of the definition `scope.source`, and bring them into the scope."""
        listed = declaration.child_by_field_name("type_parameters")
        if listed is None:
            return
        scope.types = scope.types.copy()
        bounds = []
        for parameter in parts(listed):
            index = None
            for each in parts(parameter):
                if each.type == "type_identifier":
                    name = self.text(each)
                    index = scope.types[name] = self.facts.define(name, "type_parameter", scope.source, UNREACHABLE)
                elif each.type == "type_bound" and index is not None:
                    bounds.append((index, each))
        for index, bound in bounds:
            self.facts.definitions[index].detail.value = self.visit(bound, scope)

    def parameters(self, declaration: Node, scope: Scope) -> tuple[Parameter, ...]:
        listed = declaration.child_by_field_name("parameters")
        found = []
        for each in listed.named_children if listed is not None else ():
            kind = each.type
            if kind not in ("formal_parameter", "spread_parameter"):
                continue
            name, type_ = self.parameter(each, scope)
            scope.variables[name] = type_
            if kind == "spread_parameter" and isinstance(type_, InstanceOf):
                found.append(Parameter(name, either(type_, *type_.arguments), passing="rest"))
            else:
                found.append(Parameter(name, type_))
        return tuple(found)

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        named = node.child_by_field_name("name")
        if named is None or named.is_missing:
            return
        name, owner, body = self.text(named), scope.body, node.child_by_field_name("body")
        index = self.facts.define(name, "method" if owner.index else "function", owner.index)
        definition, inner = self.facts.definitions[index], scope.of(index)
        modifiers = self.modifiers(node, inner)
        self.type_parameters(node, inner)
        written = node.child_by_field_name("type")
        definition.detail.value = inner.returns = self.with_dimensions(self.visit(written, inner), node)
        parameters = definition.detail.parameters = self.parameters(node, inner)
        may_be_junit3 = owner.superclass is not None and not parameters and not self._annotates_tests
        definition.flags = self.visibility(modifiers, scope) | modifiers.role_of_method(name, may_be_junit3)
        if "public" in modifiers.keywords and property_of(name) in owner.fields:
            definition.flags |= ENTRY  # Serialisers and templates find it by the property's name.
        if written is None:
            definition.flags |= CONSTRUCTOR | UNREACHABLE
            self._start_constructor(node, named, inner)
        else:
            definition.flags |= ONLY_CALLABLE | (0 if modifiers.keywords.isdisjoint(("static", "private")) else STATIC)
        is_abstract = body is None and modifiers.keywords.isdisjoint(("static", "default"))
        if is_abstract and (name, len(parameters)) not in _OF_EVERY_OBJECT:
            owner.abstract_methods.append(index)
        end = node.end_byte if body is None else body.start_byte
        start = (node.child_by_field_name("type_parameters") or written or named).start_byte
        self.facts.place(index, node, named, self.source[start:end])
        if self.source.find(b"throws", named.end_byte, end) >= 0:
            self.visit(next((each for each in node.named_children if each.type == "throws"), None), inner)
        if body is None:
            self.visit(node.child_by_field_name("value"), inner)
        else:
            self.visit_children(body, inner)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _start_constructor(self, node: Node, named: Node, scope: Scope) -> None:
        owner, definition = scope.body, self.facts.definitions[scope.source]
        owner.has_constructor = True
        if node.type == "compact_constructor_declaration":
            definition.detail.parameters = self.facts.definitions[owner.index].detail.parameters
        statements = field_parts(node, "body")
        if owner.superclass and not any(each.type == "explicit_constructor_invocation" for each in statements):
            self.runs_constructor(*owner.superclass, scope.source, named)

    def declare_fields(self, node: Node, scope: Scope, generates_getters: bool) -> list[tuple[int, Node]]:
        """Define the fields of one declaration, and return those that have an initial value."""
        modifiers = self.modifiers(node, scope)
        flags = ONLY_A_VALUE | (LOCAL if "private" in modifiers.keywords else 0)
        shared = self.visit(node.child_by_field_name("type"), scope)
        initialised = []
        for declarator in node.children_by_field_name("declarator"):
            name, type_ = self.text(declarator.children[0]), self.with_dimensions(shared, declarator)
            index = self.field(name, scope, type_, flags)
            if generates_getters or "Getter" in modifiers.annotations:
                self.accessor(f"get{name[:1].upper()}{name[1:]}", scope, type_)
            if value := declarator.child_by_field_name("value"):
                initialised.append((index, value))
        return initialised

    def field(self, name: str, scope: Scope, type_: Expr, flags: int = ONLY_A_VALUE) -> int:
        scope.body.fields[name] = type_
        scope.variables.pop(name, None)
        return self.facts.define(name, "field", scope.body.index, flags, type_)

    def accessor(self, name: str, scope: Scope, result: Expr, parameters: int = 0) -> None:
        """A method that the compiler supplies. It has no text, so it is no symbol."""
        index = self.facts.define(name, "field", scope.body.index, ONLY_CALLABLE, Lambda((), result))
        self.facts.definitions[index].detail.parameters = (Parameter(""),) * parameters

    def define_accessors(self, record: Node, scope: Scope) -> None:
        """Those that a record does not write out. Each stands at its component's name, and depends on the record."""
        body = scope.body
        own = (each for each in self.facts.definitions[body.index :] if each.parent == body.index)
        written = {each.name for each in own if each.kind == "method" and not each.detail.parameters}
        for component in field_parts(record, "parameters"):
            named = component.children[-1] if component.child_count else component
            name = self.text(named)
            if name in body.fields and name not in written and not named.is_missing:
                flags = ONLY_CALLABLE | ENTRY | (PRIVATE if body.is_hidden else 0)
                index = self.facts.define(name, "method", body.index, flags, body.fields[name])
                self.facts.place(index, named, named)
                self.facts.use(body.name, Defined(body.index), "references", index, named)

    def declare_components(self, record: Node, scope: Scope) -> None:
        """A record's components, before its body is walked."""
        inner = scope.inner()
        components = self.facts.definitions[scope.body.index].detail.parameters = self.parameters(record, inner)
        for position, each in enumerate(components):
            self.field(each.name, scope, inner.variables[each.name])
            self.field(component_member(position), scope, inner.variables[each.name])
