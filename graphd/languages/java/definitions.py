"""A file's package, imports and classes."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ABSTRACT, ENTRY, LOCAL, PRIVATE, STATIC, UNREACHABLE
from graphd.facts.expressions import FILE, Defined, Expr, Import, InstanceOf, Member, builtin
from graphd.facts.packed import PackedFacts
from graphd.languages.java.layout import Notes
from graphd.languages.java.members import Members
from graphd.languages.java.modifiers import Modifiers
from graphd.languages.java.names import AUXILIARY, CALL_MEMBER, qualified_type
from graphd.languages.java.scope import Body, Scope
from graphd.languages.java.written_types import array_of
from graphd.languages.nodes import field_parts
from graphd.languages.spaces import ONLY_A_TYPE
from graphd.languages.walker import parts

_INTERFACES: Final = ("interface_declaration", "annotation_type_declaration")
_BASE_LISTS: Final = ("super_interfaces", "extends_interfaces")
_GENERATING_GETTERS: Final = frozenset({"Getter", "Data", "Value"})
_OBJECT: Final = builtin("Object")


class Extractor(Members):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(source)
        self._is_library = is_library
        self._package = ""
        self._exported: list[str] | None = None

    def extract(self) -> PackedFacts:
        # Of two wildcards the later has priority.
        auxiliary = self.facts.define("", "wildcard", FILE, LOCAL)
        self.visit_children(self.root, Scope(Body(), FILE, {}, {}))
        if not self._is_library:
            self.facts.definitions[auxiliary].detail.value = Import(AUXILIARY + self._package)
            self.facts.define("", "wildcard", FILE, LOCAL, Import(self._package))
        repeats_tests = b"Parameterized.class" in self.source
        self.facts.notes = tuple(Notes(self._package, self._exported, repeats_tests))
        return self.pack()

    def _names_in(self, declaration: Node) -> list[Node]:
        names = [each for each in declaration.named_children if each.type in ("identifier", "scoped_identifier")]
        return self.dotted(names[0]) if names else []

    def on_package_declaration(self, node: Node, scope: Scope) -> None:
        self._package = ".".join(map(self.text, self._names_in(node)))
        self.visit_children(node, scope)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        nodes = self._names_in(node)
        names, marks = [self.text(each) for each in nodes], {each.type for each in node.children}
        is_member = "static" in marks and "asterisk" not in marks
        path = names[:-1] if is_member else names
        if not path:
            return
        if "asterisk" in marks and "static" not in marks:
            self.facts.define("", "wildcard", FILE, LOCAL, Import(".".join(path)))
            if not path[-1][:1].isupper():
                return
        found = qualified_type(path)
        self.facts.use(path[-1], found, "imports", FILE, nodes[-1])
        if is_member:
            self.static_imports[names[-1]] = path[-1], found
            self.facts.define(names[-1], "alias", FILE, LOCAL, Member(found, names[-1]))
            self.facts.use(names[-1], Member(found, names[-1]), "imports", FILE, nodes[-1])
        elif "asterisk" in marks:
            self.facts.define("", "wildcard", FILE, LOCAL, found)
        else:
            self.facts.define(names[-1], "alias", FILE, LOCAL | ONLY_A_TYPE, found)

    def on_module_declaration(self, node: Node, scope: Scope) -> None:
        self._exported = []
        for directive in field_parts(node, "body"):
            if directive.type == "exports_module_directive" and not directive.child_by_field_name("modules"):
                self._exported.append(".".join(map(self.text, self._names_in(directive))))
            elif directive.type in ("uses_module_directive", "provides_module_directive"):
                for each in parts(directive):
                    self.named_type(each, scope, arguments=0)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        named, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        if named is None or block is None or named.is_missing:
            return
        name, is_interface = self.text(named), node.type in _INTERFACES
        index = self.facts.define(name, "interface" if is_interface else "class", scope.source)
        is_local = scope.source != scope.body.index
        if is_local:
            scope.types = {**scope.types, name: index}
        elif name in scope.types:
            scope.types = {other: at for other, at in scope.types.items() if other != name}
        # The header sees the names around the class, and not its members.
        header, definition = scope.of(index), self.facts.definitions[index]
        modifiers = self.modifiers(node, header)
        definition.flags = (UNREACHABLE | PRIVATE if is_local else ONLY_A_TYPE) | self.visibility(modifiers, scope)
        definition.flags |= (ENTRY if modifiers.is_registered else 0) | (STATIC if "final" in modifiers.keywords else 0)
        if is_interface or "abstract" in modifiers.keywords:
            definition.flags |= ABSTRACT
        self.facts.place(index, node, named, self.source[named.start_byte : block.start_byte])
        self.type_parameters(node, header)
        body = Body(index, name, scope.body, is_interface, bool(definition.flags & PRIVATE))
        definition.detail.bases = self._bases(node, header, body)
        if body.superclass and body.superclass[0].endswith("ResourceBundle"):
            definition.flags |= ENTRY
        inner = Scope(body, index, header.variables, header.types)
        if node.type == "record_declaration":
            self.declare_components(node, inner)
        self._members(block, inner, modifiers)
        self._add_implied_members(node, inner)
        if body.superclass and not body.has_constructor:
            self.runs_constructor(*body.superclass, index, node.child_by_field_name("superclass") or named, "inherits")

    on_interface_declaration = on_annotation_type_declaration = on_class_declaration
    on_enum_declaration = on_record_declaration = on_class_declaration

    def _bases(self, node: Node, header: Scope, body: Body) -> tuple[Expr, ...]:
        bases: list[Expr] = []
        if node.type == "enum_declaration":
            bases.append(builtin("Enum", InstanceOf(Defined(body.index))))
        for clause in node.named_children:
            kind = clause.type
            if kind == "permits":
                self.visit(clause, header)
            elif kind == "superclass" or kind in _BASE_LISTS:
                listed = parts(clause) if kind == "superclass" else [it for each in parts(clause) for it in parts(each)]
                for written in listed:
                    named, given = self.without_arguments(written, header)
                    name, found = self.named_type(named, header, "inherits")
                    bases.append(InstanceOf(found, given))
                    if kind == "superclass":
                        body.superclass = name, found
        # The library spells primitive types as classes whose names start with a dollar sign.
        is_root = self._is_library and (body.name == "Object" or body.name.startswith("$"))
        return tuple(bases if is_root or body.superclass else [*bases, _OBJECT])

    def anonymous_class(self, body: Node, scope: Scope, name: str, found: Expr, base: Expr) -> int:
        index = self.facts.define("", "anonymous", scope.source, UNREACHABLE | PRIVATE)
        self.facts.definitions[index].detail.bases = (base,)
        self.facts.use(name, found, "inherits", index, body)
        inner = Scope(Body(index, "", scope.body, is_hidden=True), index, scope.variables.copy(), scope.types)
        self._members(body, inner, Modifiers())
        return index

    def _members(self, block: Node, scope: Scope, modifiers: Modifiers) -> None:
        """Fields come first, since code can use those that are declared below it."""
        generates_getters = not modifiers.annotations.isdisjoint(_GENERATING_GETTERS)
        members, others = block.named_children, []
        initialised: list[tuple[int, Node]] = []
        for member in members:
            kind = member.type
            if kind in ("field_declaration", "constant_declaration"):
                initialised += self.declare_fields(member, scope, generates_getters)
            elif kind == "enum_constant":
                name = self.text(member.child_by_field_name("name") or member)
                initialised.append((self.field(name, scope, InstanceOf(Defined(scope.body.index))), member))
            elif kind == "enum_body_declarations":
                members += member.named_children
            elif kind not in ("block_comment", "line_comment"):
                others.append(member)
        for index, value in initialised:
            self.visit_as(value, scope.of(index), self.facts.definitions[index].detail.value)
        for member in others:
            self.visit(member, scope)

    def on_enum_constant(self, node: Node, scope: Scope) -> None:
        self.modifiers(node, scope)
        name, enum = scope.body.name, Defined(scope.body.index)
        call = self.call(node, scope, enum)
        self.runs_constructor(name, enum, scope.source, node, arguments=len(call.arguments))
        if body := node.child_by_field_name("body"):
            self.anonymous_class(body, scope, name, enum, InstanceOf(enum))

    def _add_implied_members(self, node: Node, scope: Scope) -> None:
        body = scope.body
        if body.is_interface and len(body.abstract_methods) == 1:
            self.facts.define(CALL_MEMBER, "alias", body.index, 0, Defined(body.abstract_methods[0]))
        elif node.type == "enum_declaration":
            self.accessor("values", scope, array_of(InstanceOf(Defined(body.index))))
            self.accessor("valueOf", scope, InstanceOf(Defined(body.index)), parameters=1)
        elif node.type == "record_declaration":
            self.define_accessors(node, scope)
