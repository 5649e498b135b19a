"""Structs, enums, traits, type aliases and impl blocks."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    NOT_A_VALUE,
    PRIVATE,
    SELECTIVE,
    STATIC,
    TYPE_ALIAS,
    Kind,
    Parameter,
)
from graphd.facts.expressions import TYPES, Defined, Expr, InstanceOf, Lambda, RecordOf, This
from graphd.languages.builder import bounded
from graphd.languages.nodes import field_parts, has_token
from graphd.languages.rust.attributes import NO_ATTRIBUTES, Attributes
from graphd.languages.rust.paths import ASSOCIATED_TYPES, MARKER_TRAITS, first_child, options, standard
from graphd.languages.rust.scope import Scope
from graphd.languages.rust.signatures import Signatures, type_name
from graphd.languages.spaces import ONLY_A_TYPE, ONLY_A_VALUE, ONLY_CALLABLE
from graphd.languages.walker import parts

# The standard library's derivable traits.
_GIVE_THE_TYPE_BACK: Final = ("Clone", "Default")
_ADD_NOTHING: Final = ("Copy", "Debug", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd")
_NAMED_TYPES: Final = frozenset({"type_identifier", "scoped_type_identifier", "generic_type"})
_SEEN_THROUGH: Final = {"reference_type": "type", "dynamic_type": "trait"}
_UNNAMED_TYPES: Final = {"array_type": "Slice", "pointer_type": "Pointer", "function_type": "fn"}


def _is_a_tuple(body: Node | None) -> bool:
    return body is not None and body.type == "ordered_field_declaration_list"


class Types(Signatures):
    def _define_type(self, node: Node, kind: Kind, flags: int, scope: Scope) -> tuple[Scope, Attributes] | None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or scope.is_template:
            self.visit(body or node.child_by_field_name("type"), scope)
            return None
        index, attributes = self.define_symbol(node, name, kind, flags, scope, None if _is_a_tuple(body) else body)
        if scope.member_flags is None:
            scope.items.names.add(self.name(name))
        inner = scope.inside(index)
        if not flags & TYPE_ALIAS:
            inner.self_type, inner.self_name, inner.associated, inner.generics = This(index), self.name(name), {}, {}
        return inner, attributes

    def on_struct_item(self, node: Node, scope: Scope) -> Expr:
        body = node.child_by_field_name("body")
        if defined := self._define_type(node, "class", NOT_A_VALUE if _is_a_tuple(body) else ONLY_A_TYPE, scope):
            inner = defined[0]
            if body is None:
                flags = ONLY_CALLABLE | self.visibility(node)
                self.facts.define(inner.self_name, "field", scope.owner, flags, InstanceOf(Defined(inner.owner)))
            self.postpone(self._complete_class, node, *defined)
        return None

    on_enum_item = on_union_item = on_struct_item

    def _complete_class(self, node: Node, scope: Scope, attributes: Attributes) -> None:
        self.type_parameters(node, scope)
        detail = self.facts.definitions[scope.owner].detail
        detail.bases = self._derived(attributes, scope)
        own = [InstanceOf(Defined(index)) for name, index in scope.generics.items() if "::" not in name]
        scope.self_type = InstanceOf(Defined(scope.owner), tuple(own))
        body = node.child_by_field_name("body")
        if body is not None and body.type == "enum_variant_list":
            for each in self._with_attributes(body, scope):
                self._variant(each, scope)
            return
        fields = self._fields(body, scope)
        detail.parameters = tuple([Parameter(name, type_) for name, type_ in fields.items()])
        for name, type_ in fields.items():
            self.facts.define(name, "field", scope.owner, ONLY_A_VALUE, type_)

    def _derived(self, attributes: Attributes, scope: Scope) -> tuple[Expr, ...]:
        """A derive macro is named after the trait that it implements."""
        is_projected = "pin_project" in (scope.macro_name, *attributes.names)
        bases: list[Expr] = [standard("Projected")] if is_projected else []
        for segments in attributes.derived:
            name = self.name(segments[-1])
            if name in _GIVE_THE_TYPE_BACK:
                bases.append(standard(name))
            elif name not in _ADD_NOTHING:
                trait = self.path_of(segments, scope, TYPES)
                self.record(name, trait, "inherits", scope, segments[-1])
                bases.append(InstanceOf(trait))
        return tuple(bases)

    def _with_attributes(self, body: Node, scope: Scope) -> list[Node]:
        """The fields or variants of a list, once the attributes among them are walked."""
        nodes = parts(body)
        if attributes := [each for each in nodes if each.type == "attribute_item"]:
            self.walk_attributes(self.attributes(attributes), scope)
        return [each for each in nodes if each.type not in ("attribute_item", "visibility_modifier")]

    def _fields(self, body: Node | None, scope: Scope) -> dict[str, Expr]:
        fields: dict[str, Expr] = {}
        for each in () if body is None else self._with_attributes(body, scope):
            name = each.child_by_field_name("name") if each.type == "field_declaration" else None
            type_ = self.visit(each if name is None else each.child_by_field_name("type"), scope)
            fields[str(len(fields)) if name is None else self.name(name)] = type_
        return fields

    def _variant(self, node: Node, scope: Scope) -> None:
        """A variant with a payload is a function to its enum. One with named fields takes them as a record."""
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        fields = self._fields(body, scope)
        self.visit(node.child_by_field_name("value"), scope)
        payload = tuple(fields.values())
        if body is not None and body.type == "field_declaration_list":
            payload = (RecordOf(tuple(fields), payload),)
        if name is not None:
            value = scope.self_type if body is None else Lambda(payload, scope.self_type)
            self.facts.define(self.name(name), "field", scope.owner, ONLY_CALLABLE, value)

    def on_enum_variant(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("body"), scope)
        return self.visit(node.child_by_field_name("value"), scope)

    def on_type_item(self, node: Node, scope: Scope) -> Expr:
        if defined := self._define_type(node, "type", ONLY_A_TYPE | TYPE_ALIAS, scope):
            self.postpone(self._complete_alias, node, defined[0])
            if scope.member_flags is None and (original := self.last_word(node.child_by_field_name("type"))):
                scope.items.originals[self.last_word(node.child_by_field_name("name"))] = original
        return None

    on_associated_type = on_type_item

    def _complete_alias(self, node: Node, scope: Scope) -> None:
        self.type_parameters(node, scope)
        value = self.visit(node.child_by_field_name("type") or node.child_by_field_name("bounds"), scope)
        self.facts.definitions[scope.owner].detail.value = value

    def on_trait_item(self, node: Node, scope: Scope) -> Expr:
        if defined := self._define_type(node, "interface", ONLY_A_TYPE, scope):
            inner, attributes = defined
            if self.is_library and "concrete" in attributes.names:
                self.facts.definitions[inner.owner].kind = "class"
            self.postpone(self._complete_trait, node, inner)
        return None

    def _complete_trait(self, node: Node, scope: Scope) -> None:
        self.type_parameters(node, scope)
        definition = self.facts.definitions[scope.owner]
        definition.detail.bases = self._bases(field_parts(node, "bounds"), scope)
        self._declare_members(node, scope, definition.flags & PRIVATE)

    def _bases(self, nodes: list[Node], scope: Scope) -> tuple[Expr, ...]:
        named = [each for each in nodes if each.type in _NAMED_TYPES and self.last_word(each) not in MARKER_TRAITS]
        for each in nodes:
            if each not in named:
                self.visit(each, scope)
        return tuple([self.named_type(each, scope, "inherits") for each in named])

    def _declare_members(self, node: Node, scope: Scope, flags: int) -> None:
        if (body := node.child_by_field_name("body")) is not None:
            scope.member_flags = flags
            self.declare(body.named_children, scope)

    def on_impl_item(self, node: Node, scope: Scope) -> Expr:
        self.postpone(self._complete_impl, node, scope, self.leading.pop(node.id, NO_ATTRIBUTES).flags & ENTRY)
        return None

    def _extended_name(self, node: Node | None) -> str:
        while node is not None and (node.type in _SEEN_THROUGH or node.type == "bounded_type"):
            node = (
                first_child(node) if node.type == "bounded_type" else node.child_by_field_name(_SEEN_THROUGH[node.type])
            )
        return "" if node is None else self.last_word(node) or _UNNAMED_TYPES.get(node.type, "Tuple")

    def _complete_impl(self, node: Node, outer: Scope, flags: int) -> None:
        type_node, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        name = self._extended_name(type_node)
        name = outer.items.originals.get(name, name)
        index = outer.owner if outer.is_template else self.facts.define(name, "extension", outer.owner)
        scope = outer.inside(index)
        scope.generics, scope.associated, scope.self_type = {}, {}, None
        self.type_parameters(node, scope)
        extended = scope.self_type = self.visit(type_node, scope)
        is_blanket = name in scope.generics
        scope.self_name = "" if is_blanket else name
        if outer.is_template:
            self.visit(trait, scope)
            self._declare_members(node, scope, 0)
            return
        self.facts.definitions[index].detail.value = extended
        self._read_associated_types(node, scope)
        if is_blanket:  # It has no class, so it is given one, whose methods override the trait's.
            scope.owner = self.facts.define("", "anonymous", index)
        bases = () if trait is None or has_token(node, "!") else self._bases([trait], scope)
        bases = tuple([self._with_associated_type(each, scope) for each in bases])
        self.facts.definitions[scope.owner].detail.bases = bases
        # The type may have like-named methods for other traits, or for other type arguments.
        arguments = extended.arguments if isinstance(extended, InstanceOf) else ()
        if trait or any(not (isinstance(each, InstanceOf) and isinstance(each.type, Defined)) for each in arguments):
            flags |= SELECTIVE
        self._declare_members(node, scope, flags | (STATIC if trait is None else ENTRY))
        if is_blanket:
            self._lend_to_bounds(scope.generics[name], bases, index)

    def _read_associated_types(self, node: Node, scope: Scope) -> None:
        body = node.child_by_field_name("body")
        for each in () if body is None else body.named_children:
            if each.type == "type_item" and each.child_by_field_name("type_parameters") is None:
                with self.facts.muted():
                    value = self.visit(each.child_by_field_name("type"), scope)
                scope.associated[self.last_word(each.child_by_field_name("name"))] = bounded(value)

    @staticmethod
    def _with_associated_type(base: Expr, scope: Scope) -> Expr:
        associated = ASSOCIATED_TYPES.get(type_name(base))
        if associated not in scope.associated or not isinstance(base, InstanceOf):
            return base
        return InstanceOf(base.type, (scope.associated[associated],))

    def _lend_to_bounds(self, parameter: int, bases: tuple[Expr, ...], parent: int) -> None:
        """`impl<T: Bound> Trait for T` adds the trait to whatever has the bound."""
        definitions = self.facts.definitions
        for bound in options(definitions[parameter].detail.value)[:1]:
            if name := type_name(bound):
                extension = self.facts.define(name, "extension", parent, value=bound)
                definitions[extension].detail.bases = bases
