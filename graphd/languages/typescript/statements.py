"""Blocks, and the declarations that they hoist."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import NOTHING, Defined, Expr, InstanceOf, Member, Name, This
from graphd.languages.builder import bounded
from graphd.languages.nodes import has_token
from graphd.languages.spaces import ONLY_A_TYPE
from graphd.languages.typescript.conventions import key_of
from graphd.languages.typescript.expressions import element_of
from graphd.languages.typescript.functions import names_in
from graphd.languages.typescript.names import FUNCTIONS, NESTED, STRING, first_part, in_any_space, required
from graphd.languages.typescript.objects import Objects
from graphd.languages.typescript.scope import Binding, Scope

_DECLARATIONS: Final[dict[str, tuple[d.Kind, int]]] = {
    "function_declaration": ("function", d.NOT_A_TYPE),
    "generator_function_declaration": ("function", d.NOT_A_TYPE),
    "function_signature": ("function", d.NOT_A_TYPE),
    "class_declaration": ("class", 0),
    "abstract_class_declaration": ("class", 0),
    "interface_declaration": ("interface", ONLY_A_TYPE),
    "type_alias_declaration": ("type", ONLY_A_TYPE),
    "enum_declaration": ("type", 0),
}
_VARIABLES: Final = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
_NAMESPACES: Final = frozenset({"internal_module", "module"})
_HOISTED: Final = frozenset({*_DECLARATIONS, *_VARIABLES, *_NAMESPACES, "export_statement", "ambient_declaration"})
_MAX_REVISITED_BYTES: Final = 500
_PROTOTYPE: Final = re.compile(rb"(?<![\w$.])([A-Z_$][\w$]*)\.prototype\b")
_INHERITS: Final = re.compile(rb"inherits\(([\w$]+)")
_ASSIGNS_TO_THIS: Final = re.compile(rb"\bthis\.[\w$]+\s*=[^=]")


class Statements(Objects):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self.hoisted: dict[int, tuple[int, Node]] = {}
        """For each declaration's node, its definition and the whole statement."""
        is_old = self.is_javascript and (b".prototype" in source or b"inherits(" in source)
        named = [*_PROTOTYPE.findall(source), *_INHERITS.findall(source)] if is_old else []
        self._with_prototypes = {name.decode() for name in named}
        self._namespaces: dict[tuple[int, str], Scope] = {}

    def on_statement_block(self, node: Node, scope: Scope) -> None:
        self.block(node.named_children, Scope(scope))

    def block(self, statements: list[Node], scope: Scope) -> None:
        self.hoist(statements, scope)
        for statement in statements:
            self.visit(statement, scope)

    def hoist(self, statements: list[Node], scope: Scope) -> None:
        for statement in statements:
            kind = statement.type
            if kind in _HOISTED or (scope.is_top and kind == "expression_statement"):
                self._hoist(statement, scope)
            elif kind == "ERROR":
                for each in statement.named_children:
                    self._hoist(each, scope)

    def _hoist(self, whole: Node, scope: Scope) -> None:
        node: Node | None = whole
        exported = whole.type == "export_statement" and not has_token(whole, "default")
        while node is not None and node.type in ("export_statement", "ambient_declaration", "expression_statement"):
            node = node.child_by_field_name("declaration") if node.type == "export_statement" else first_part(node)
        if node is None:
            return
        if node.type in _VARIABLES:
            declarators = [each for each in node.named_children if each.type == "variable_declarator"]
            home = scope.of_function() if node.type == "variable_declaration" else scope
            for each in declarators:
                self._hoist_variable(each, whole if len(declarators) == 1 else each, home, exported)
        elif (name := node.child_by_field_name("name")) is None:
            return
        elif node.type in _NAMESPACES and name.type != "string":
            self._namespace(self.text(name).partition(".")[0], scope, exported)
        elif node.type in _DECLARATIONS:
            self._hoist_definition(node, name, whole, scope, exported)

    def _hoist_definition(self, node: Node, name: Node, whole: Node, scope: Scope, exported: bool) -> None:
        text = self.text(name)
        kind, flags = _DECLARATIONS[node.type]
        earlier = scope.names.get(text)
        if self.is_constructor(text, node):
            kind, flags = "class", 0
        if kind == "function" and node.type != "function_signature" and earlier is not None and earlier.is_overloaded:
            index = self.facts.define(
                text, kind, scope.definition, self.facts.definitions[earlier.definition].flags | d.UNREACHABLE
            )
        else:
            index = self.declare(text, kind, scope, flags, exported)
            if node.type == "function_signature":
                scope.names[text].is_overloaded = True
        self.place_function(index, whole, name, node)
        self.hoisted[node.id] = index, whole

    def is_constructor(self, name: str, node: Node) -> bool:
        """Whether a function is a class in the style that JavaScript had before it had classes."""
        if not self.is_javascript or node.type not in ("function_declaration", "function_expression"):
            return False
        is_capital = name[:1].isupper()
        return name in self._with_prototypes or (
            is_capital and bool(_ASSIGNS_TO_THIS.search(self.source, node.start_byte, node.end_byte))
        )

    def _hoist_variable(self, node: Node, whole: Node, scope: Scope, exported: bool) -> None:
        pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if pattern is None:
            return
        literal = None if value is None else self.last_assigned(value)
        if (
            literal is not None
            and pattern.type == "identifier"
            and (literal.type in FUNCTIONS or literal.type == "class")
        ):
            name = self.text(pattern)
            is_class = literal.type == "class" or self.is_constructor(name, literal)
            index = self.declare(
                name, "class" if is_class else "function", scope, 0 if is_class else d.NOT_A_TYPE, exported
            )
            self.place_function(index, whole, pattern, literal)
            self.hoisted[node.id] = index, whole
            return
        is_import = value is not None and self._required_by(value) is not None
        for each in names_in(pattern):
            name = self.text(each)
            if not scope.is_top:
                scope.names.setdefault(name, Binding(is_set=False))
            elif is_import:
                self.declare(name, "alias", scope, 0, exported)
            else:
                index = self.declare(name, "variable", scope, d.NOT_A_TYPE, exported)
                self.facts.place(index, whole, each)
                scope.names[name].is_open = value is None

    def last_assigned(self, node: Node) -> Node:
        """The `c` of `a = b = c`."""
        node = self.literal_in(node)
        while node.type == "assignment_expression" and (right := node.child_by_field_name("right")) is not None:
            node = self.literal_in(right)
        return node

    def _required_by(self, node: Node) -> str | None:
        """The `x` of `require("x")` or `require("x").y`."""
        if not self.source.startswith(b"require", node.start_byte):
            return None
        return self.specifier_loaded_by(node.named_children[0] if node.type == "member_expression" else node)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        if node.id not in self.hoisted:
            self._hoist(node, scope)
        if node.id not in self.hoisted:
            self.visit_children(node, scope)
            return
        index, whole = self.hoisted[node.id]
        self.define_body(index, node, whole, scope)

    on_generator_function_declaration = on_function_signature = on_class_declaration = on_function_declaration
    on_abstract_class_declaration = on_interface_declaration = on_function_declaration
    on_type_alias_declaration = on_enum_declaration = on_function_declaration

    def define_body(self, index: int, node: Node, whole: Node, scope: Scope, expected: Expr = None) -> None:
        kind = node.type
        if "class" in kind:
            self.class_(index, node, whole, scope)
        elif kind == "interface_declaration":
            self.interface(index, node, scope)
        elif kind == "type_alias_declaration":
            self.type_alias(index, node, scope)
        elif kind == "enum_declaration":
            self.enum(index, node, scope)
        elif self.facts.definitions[index].kind == "class":
            self.function(index, node, scope, This(index), index)
        elif kind == "arrow_function":
            self.function(index, node, scope, scope.frame.this, scope.frame.class_index, expected)
        else:
            self.function(index, node, scope, expected=expected)

    def on_variable_declarator(self, node: Node, scope: Scope) -> None:
        pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if pattern is None:
            return
        if node.id in self.hoisted and value is not None:
            index, whole = self.hoisted[node.id]
            expected = self.visit(node.child_by_field_name("type"), Scope(scope, index))
            self.define_body(index, self.last_assigned(value), whole, scope, expected)
            self.also_assigned(value, pattern, scope)
        elif value is not None and (specifier := self._required_by(value)) is not None:
            self._require(pattern, value, specifier, scope)
        else:
            self._variable(node, pattern, value, scope)

    def also_assigned(self, value: Node, name: Node, scope: Scope) -> None:
        """In `var a = b.c = value`, give `b.c` what `a` names."""
        raise NotImplementedError

    def _variable(self, node: Node, pattern: Node, value: Node | None, scope: Scope) -> None:
        bindings = [scope.find(self.text(each)) for each in names_in(pattern)]
        symbols = [each.definition for each in bindings if each is not None and each.definition]
        inner = Scope(scope, symbols[0]) if symbols else scope
        annotation = node.child_by_field_name("type")
        literal = None if value is None or pattern.type != "identifier" else self.last_assigned(value)
        if value is not None and literal is not None and self.gathers_functions(literal, scope):
            parent = (
                symbols[0]
                if symbols
                else self.facts.define(self.text(pattern), "field", scope.definition, d.UNREACHABLE)
            )
            is_chain = self.literal_in(value) != literal
            held = self.gathered(
                literal if is_chain else value, inner, parent, annotation=annotation and first_part(annotation)
            )
            if bindings[0] is not None and isinstance(held, InstanceOf) and isinstance(held.type, Defined):
                bindings[0].body = held.type.index
                if annotation is not None:
                    held = self.facts.definitions[held.type.index].detail.bases[-1]
        else:
            declared = (
                self.visit(annotation, inner) if annotation else self.commented_type(self.tags_of(node), "type", inner)
            )
            held = self.expect(
                literal if literal and literal != self.literal_in(value or literal) else value, inner, declared
            )
            if annotation is not None or declared is not None:
                held = declared
            elif value is None or held is NOTHING:
                if symbols and bindings[0] is not None:
                    bindings[0].is_open = True
                return
        self.destructure(pattern, held, inner, self._initialise)
        if value is not None and pattern.type == "identifier":
            self.also_assigned(value, pattern, scope)
            self._copy_name(bindings[0], value, scope, annotation is None)
        for other in symbols[1:]:  # The right side belongs to each of the names.
            if value is None or self.may_define(value) or value.end_byte - value.start_byte > _MAX_REVISITED_BYTES:
                self.holds(symbols[0], pattern, scope, other)
            else:
                self.visit(value, Scope(scope, other))

    def _copy_name(self, binding: Binding | None, value: Node, scope: Scope, is_inferred: bool) -> None:
        """A call of a local that only renames a definition is a call of that definition."""
        if binding is None or binding.definition:
            if binding is not None and not is_inferred:
                binding.original = None
            return
        original = scope.find(self.text(value)) if value.type == "identifier" and is_inferred else None
        if original is not None:
            binding.spelling, binding.is_copy = original.spelling, True
        elif not is_inferred:
            binding.spelling = ""

    def _initialise(self, node: Node, value: Expr, scope: Scope) -> None:
        binding = scope.find(self.text(node))
        if binding is None:
            self.bind_local(node, value, scope)
        elif not binding.definition:
            self.settle(binding, value)
        elif self.facts.definitions[binding.definition].kind in ("variable", "alias"):
            self.facts.definitions[binding.definition].detail.value = bounded(value)
            if isinstance(value, (Member, Name)) and self.facts.definitions[binding.definition].kind == "variable":
                binding.original = value if value.name != "default" else None

    def _require(self, pattern: Node, value: Node, specifier: str, scope: Scope) -> None:
        module = required(specifier)
        alias = self.text(pattern) if pattern.type == "identifier" else ""
        key = value.child_by_field_name("property")
        if key is not None:
            module = self.member(module, key, scope, "imports", alias=alias)
        elif alias:
            self.facts.use(key_of(specifier), module, "imports", scope.source, value, alias=alias)
        self.destructure(pattern, module, scope, self._bind_import, "imports")
        if alias and key is None and (binding := scope.find(alias)) is not None:
            binding.specifier = specifier

    def _bind_import(self, node: Node, value: Expr, scope: Scope) -> None:
        self._initialise(node, in_any_space(value), scope)
        if (binding := scope.find(self.text(node))) is not None and not binding.definition:
            binding.spelling, binding.is_copy = self.text(node), False
            scope.types[self.text(node)] = binding

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        self.block(node.named_children, Scope(scope))

    def on_for_in_statement(self, node: Node, scope: Scope) -> None:
        inner = Scope(scope)
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        walked = self.visit(node.child_by_field_name("right"), scope)
        if left is not None and node.child_by_field_name("kind") is not None:
            is_keys = operator is not None and operator.type == "in"
            item = STRING if is_keys else element_of(self.kept(walked), has_token(node, "await"))
            self.destructure(left, item, inner, self.bind_local)
        else:
            self.visit(left, scope)
        self.under({}, node.child_by_field_name("body"), inner)

    def on_catch_clause(self, node: Node, scope: Scope) -> None:
        inner = Scope(scope)
        if (pattern := node.child_by_field_name("parameter")) is not None:
            self.destructure(pattern, None, inner, self.bind_local)
        self.visit(node.child_by_field_name("body"), inner)

    def _namespace(self, name: str, scope: Scope, exported: bool) -> Scope:
        """The blocks of one namespace share a scope."""
        inner = self._namespaces.get((scope.definition, name))
        if inner is None:
            merged = scope.names.get(name)
            inner = Scope(scope, self.declare(name, "namespace", scope, 0, exported))
            if merged is not None:
                scope.names[name] = merged
            inner.is_top, inner.is_ambient = True, self.dialect in ("declarations", "library")
            self._namespaces[scope.definition, name] = inner
        return inner

    def on_internal_module(self, node: Node, scope: Scope) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return
        if name.type == "string":  # It describes a module that lies elsewhere, where it is put to use.
            scope = Scope(scope, self.facts.define(self.string(name), "namespace", scope.definition, NESTED))
            scope.is_top = scope.is_ambient = True
            start = len(self.facts.definitions)
            self.block(body.named_children, scope)
            for definition in self.facts.definitions[start:]:
                definition.flags |= d.ENTRY
            return
        for part in self.text(name).split("."):
            scope = self._namespace(part.strip(), scope, exported=True)
        scope.is_ambient |= node.parent is not None and node.parent.type == "ambient_declaration"
        self.block(body.named_children, scope)

    on_module = on_internal_module
