"""Expressions, other than functions, classes and objects."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import UseKind
from graphd.facts.expressions import (
    FILE,
    NOTHING,
    PRELUDE,
    VALUES,
    Call,
    ClassOf,
    Expected,
    Expr,
    First,
    Import,
    Index,
    InstanceOf,
    Member,
    MembersOf,
    Name,
    ParameterOf,
    Super,
    This,
    TupleOf,
    builtin,
    call_member,
    either,
)
from graphd.facts.names import words
from graphd.languages.typescript.annotations import Annotations, awaited, position_in
from graphd.languages.typescript.conventions import ELEMENT, key_of
from graphd.languages.typescript.names import BOOLEAN, FUNCTIONS, NUMBER, STRING, first_part, required, unwrapped
from graphd.languages.typescript.scope import Scope
from graphd.languages.walker import parts

_CARRY_FUNCTIONS: Final = words(
    b"object array ternary_expression binary_expression parenthesized_expression call_expression new_expression"
)
_FUNCTION_SYNTAX: Final = re.compile(rb"=>|function\b|class\b|\)\s*[:{]")
_BEYOND_THE_STUBS: Final = frozenset({"call", "apply", "bind", "assign", "all"})
_SELECTING: Final = frozenset({"filter", "find", "findLast"})
_UNARY: Final[dict[str, Expr]] = {"typeof": STRING, "void": NOTHING, "delete": BOOLEAN}
_MAX_TUPLE: Final = 6
_OBJECT: Final = Name("Object", PRELUDE, VALUES)
_PROMISE: Final = Name("Promise", PRELUDE, VALUES)


def element_of(value: Expr, is_async: bool = False) -> Expr:
    if value is None:
        return None
    plain = Member(call_member(value, "[Symbol.iterator]"), ELEMENT)
    return awaited(First((Member(call_member(value, "[Symbol.asyncIterator]"), ELEMENT), plain))) if is_async else plain


class Expressions(Annotations):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self.superclasses: dict[int, tuple[str, Expr]] = {}
        """For each class, the name and the value of the one that it extends."""
        self.selectors: set[int] = set()
        """The nodes of the callbacks that choose among a collection's items."""
        self.merged: set[int] = set()
        """The nodes of what `Object.assign` is given."""

    def on_string(self, node: Node, scope: Scope) -> Expr:
        return STRING

    def on_template_string(self, node: Node, scope: Scope) -> Expr:
        self.visit_children(node, scope)
        return STRING

    def on_number(self, node: Node, scope: Scope) -> Expr:
        return NUMBER

    def on_regex(self, node: Node, scope: Scope) -> Expr:
        return builtin("RegExp")

    def on_true(self, node: Node, scope: Scope) -> Expr:
        return BOOLEAN

    def on_null(self, node: Node, scope: Scope) -> Expr:
        return NOTHING

    on_false = on_true
    on_undefined = on_null

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return self.narrowed.get(b"this", scope.frame.this)

    def on_super(self, node: Node, scope: Scope) -> Expr:
        return Super(scope.frame.class_index) if scope.frame.class_index else None

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        expected, value = self.expected_of(node), None
        for each in parts(node):
            value = self.expect(each, scope, expected)
        return value

    on_non_null_expression = on_sequence_expression = on_jsx_expression = on_parenthesized_expression

    def on_as_expression(self, node: Node, scope: Scope) -> Expr:
        value, *types = parts(node)
        asserted = self.visit(types[-1], scope) if types else self.expected_of(node)
        held = self.expect(value, scope, asserted)
        return asserted if types and node.type == "as_expression" else held

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node, scope: Scope) -> Expr:
        asserted = self.visit(first_part(node.named_children[0]), scope)
        self.expect(node.named_children[-1], scope, asserted)
        return asserted

    def on_instantiation_expression(self, node: Node, scope: Scope) -> Expr:
        self.type_arguments(node, scope)
        return self.visit(first_part(node), scope)

    def on_await_expression(self, node: Node, scope: Scope) -> Expr:
        return awaited(self.visit(first_part(node), scope))

    def on_yield_expression(self, node: Node, scope: Scope) -> None:
        value = self.visit(first_part(node), scope)
        scope.frame.yields.append(element_of(value) if node.child_count > 2 else value)

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("argument"), scope)
        return _UNARY.get(node.children[0].type, NUMBER)

    def on_array(self, node: Node, scope: Scope) -> Expr:
        expected = self.expected_of(node)
        items: list[Expr] = []
        is_tuple = True
        for each in parts(node):
            if each.type == "spread_element":
                is_tuple = False
                items.append(element_of(self.visit(first_part(each), scope)))
            else:
                items.append(self.expect(each, scope, expected and Index(expected, len(items))))
        if is_tuple and 1 < len(items) <= _MAX_TUPLE:
            return TupleOf(tuple(items))
        return builtin("Array", either(*items) if items else None)

    def on_member_expression(
        self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1, alias: str = ""
    ) -> Expr:
        key = node.child_by_field_name("property")
        name = "" if key is None else self.texts[self.source[key.start_byte : key.end_byte]]
        if name == "exports" and self.is_commonjs and self.path_of(node) == b"module.exports":
            return MembersOf(FILE)
        base = self.visit(node.child_by_field_name("object"), scope)
        if key is None or name == "prototype":
            return None if base is None else InstanceOf(base)
        value = self.member(base, key, scope, kind, arguments, alias, name)
        return self.narrowed.get(self.path_of(node), value) if self.narrowed else value

    def path_of(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte].replace(b"?.", b".").replace(b"!.", b".")

    def on_subscript_expression(
        self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1
    ) -> Expr:
        base, index = self.visit(node.child_by_field_name("object"), scope), node.child_by_field_name("index")
        if index is None:
            return None
        if index.type == "string":
            name = self.string(index)
            value = self.member(base, index, scope, kind, arguments) if name.isidentifier() else None
            return base and self.kept(First((value, Index(base))))
        self.visit(index, scope)
        if base is not None and (name := self.constant_key(index, scope)):
            base = self.kept(base)
            self.facts.use(name, Member(base, name), kind, scope.source, index, arguments)
            return First((Member(base, name), Index(base)))
        return base and Index(base, position_in(self.text(index)) if index.type == "number" else None)

    def named(self, node: Node, scope: Scope, kind: UseKind, arguments: int = -1, alias: str = "") -> Expr:
        """Visit an expression whose last name is used in a particular way."""
        inner = node
        while inner.type in ("non_null_expression", "parenthesized_expression") and inner.named_child_count == 1:
            inner = inner.named_children[0]
        form = inner.type
        if form in ("identifier", "shorthand_property_identifier"):
            return self.on_identifier(inner, scope, kind, arguments, alias)
        if form == "member_expression":
            return self.on_member_expression(inner, scope, kind, arguments, alias)
        if form == "subscript_expression":
            return self.on_subscript_expression(inner, scope, kind, arguments)
        if form == "sequence_expression" and inner.named_child_count == 2:  # `(0, module.f)()`
            self.visit(inner.named_children[0], scope)
            if inner.named_children[1].type in ("identifier", "member_expression"):
                return self.named(inner.named_children[1], scope, kind, arguments)
            return self.visit(inner.named_children[1], scope)
        if form == "await_expression" and kind == "calls" and (operand := first_part(inner)) is not None:
            return self.named(operand, scope, kind, arguments)  # the grammar reads `await f<T>()` as `(await f)<T>()`
        return self.visit(node, scope)

    def specifier_loaded_by(self, node: Node) -> str | None:
        """The `x` of `require("x")` or `import("x")`."""
        if node.type != "call_expression":
            return None
        callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if (
            callee is None
            or listed is None
            or self.source[callee.start_byte : callee.end_byte] not in (b"require", b"import")
        ):
            return None
        first = first_part(listed)
        is_literal = (
            first is not None and first.type in ("string", "template_string") and b"${" not in self.path_of(first)
        )
        return self.string(first) if first is not None and is_literal else None

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or listed is None:
            return None
        form, expected = function.type, self.expected_of(node)
        may_load = self.source.startswith((b"require", b"import"), node.start_byte)
        if may_load and (specifier := self.specifier_loaded_by(node)) is not None:
            return self._load(node, specifier, scope, is_dynamic=form == "import")
        arguments, count = self._arguments(listed)
        if form == "member_expression":
            callee = self.on_member_expression(function, scope, "calls", count)
        elif form == "identifier":
            callee = self.on_identifier(function, scope, "calls", count)
        elif form == "super":
            name, callee = self.superclasses.get(scope.frame.class_index, ("", None))
            if name:
                self.facts.use(name, callee, "calls", scope.source, function, count)
        else:
            callee = self.named(function, scope, "calls", count)
            if may_load and (specifier := self.specifier_loaded_by(function)) is not None:
                self.facts.use(key_of(specifier), callee, "calls", scope.source, function, count)
        if arguments and isinstance(callee, Member) and callee.name in _SELECTING:
            self.selectors.add(arguments[0].id)
        elif isinstance(callee, Member) and callee.name == "assign" and callee.base == _OBJECT:
            self.merged.update(each.id for each in arguments)
        call = self._call(callee, node, arguments, scope, expected)
        if isinstance(callee, Member) and callee.name in _BEYOND_THE_STUBS and call is not None:
            return self._through_built_in(callee, call)
        return awaited(call) if form == "await_expression" else call

    def _arguments(self, listed: Node | None) -> tuple[list[Node], int]:
        """A call's arguments, and how many values they are or -1."""
        if listed is None or listed.end_byte - listed.start_byte == len("()"):
            return [], 0
        if listed.type != "arguments":  # a tagged template
            return [listed], -1
        arguments = parts(listed)
        for each in arguments:
            if each.type == "spread_element":
                return arguments, -1
        return arguments, len(arguments)

    def _load(self, node: Node, specifier: str, scope: Scope, is_dynamic: bool) -> Expr:
        module = Import(specifier) if is_dynamic else required(specifier)
        self.facts.use(key_of(specifier), module, "imports", scope.source, node)
        place = "" if node.parent is None else node.parent.type
        if is_dynamic and place in ("arrow_function", "return_statement"):  # as lazy components and routes are loaded
            self.facts.use(key_of(specifier), Member(module, "default"), "references", scope.source, node)
        if place in ("arrow_function", "return_statement", "arguments", "pair", "array"):
            self.hand_on(specifier, node, scope)
        return builtin("Promise", module) if is_dynamic else module

    def _through_built_in(self, callee: Member, call: Call) -> Expr:
        """What the library's stubs have no way to say."""
        if callee.name in ("call", "apply", "bind"):
            function = self.kept(callee.base)
            return First((Call(Member(function, callee.name)), function if callee.name == "bind" else Call(function)))
        if callee.name == "assign" and callee.base == _OBJECT:
            return either(*call.arguments)
        if (
            callee.name == "all"
            and callee.base == _PROMISE
            and call.arguments
            and isinstance(call.arguments[0], TupleOf)
        ):
            return builtin("Promise", TupleOf(tuple(map(awaited, call.arguments[0].items))))
        return call

    def on_new_expression(self, node: Node, scope: Scope) -> Expr:
        constructor, listed = node.child_by_field_name("constructor"), node.child_by_field_name("arguments")
        if constructor is None:
            return None
        expected = self.expected_of(node)
        arguments, count = self._arguments(listed)
        if isinstance(scope.frame.this, This) and self.path_of(unwrapped(constructor)) == b"this.constructor":
            return self._call(ClassOf(scope.frame.this), node, arguments, scope, expected)
        return self._call(self.named(constructor, scope, "calls", count), node, arguments, scope, expected)

    def _call(self, callee: Expr, node: Node, arguments: list[Node], scope: Scope, expected: Expr) -> Call | None:
        """Arguments that hold functions are visited last, as the others say what their parameters are."""
        types = self.type_arguments(node, scope)
        values: list[Expr] = []
        later = []
        for each in arguments:
            kind = each.type
            if callee is not None and (kind in FUNCTIONS or (kind in _CARRY_FUNCTIONS and self.may_define(each))):
                later.append(len(values))
                values.append(None)
            else:
                values.append(self.visit(each, scope))
        if callee is None:
            return None
        has_more = bool(arguments) and arguments[-1].type == "spread_element"
        if has_more:
            values.pop()
        if later:
            callee, expected = self.kept(callee), self.kept(expected)
            for position in later:
                asked = Expected(Call(callee, tuple(values), (), types, expected, has_more), position)
                values[position] = self.kept(self.expect(arguments[position], scope, asked))
        return Call(callee, tuple(values), (), types, None, has_more)

    def may_define(self, node: Node) -> bool:
        """False only if there is no function or class in the node."""
        return _FUNCTION_SYNTAX.search(self.source, node.start_byte, node.end_byte) is not None

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name")
        is_component = name is not None and (name.type != "identifier" or not self.text(name)[:1].islower())
        component = self.visit(name, scope) if is_component and name and name.type != "jsx_namespace_name" else None
        self.type_arguments(node, scope)
        for attribute in node.children_by_field_name("attribute"):
            key, *values = attribute.named_children if attribute.type == "jsx_attribute" else (attribute, attribute)
            for value in values:
                self.expect(value, scope, component and Member(ParameterOf(component, 0), self.text(key)))

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node, scope: Scope) -> None:
        pass
