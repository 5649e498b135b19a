"""Expressions: the uses in them, and what they evaluate to."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import UseKind
from graphd.facts.expressions import (
    NOTHING,
    PRELUDE,
    Call,
    ClassOf,
    Defined,
    Expected,
    Expr,
    Import,
    Index,
    InstanceOf,
    Lambda,
    Member,
    Name,
    ParameterOf,
    Super,
    This,
    TupleOf,
    Unwrap,
    builtin,
    call_member,
    either,
)
from graphd.languages.builder import bounded
from graphd.languages.python.annotations import typing_class
from graphd.languages.python.conditions import Conditions
from graphd.languages.python.names import kinds
from graphd.languages.python.scope import Scope
from graphd.languages.walker import parts

ITEMS: Final = "<items>"
"""A made-up field of a tuple's subclass, which holds the plain tuple."""
MAX_ITEMS: Final = 8
"""How many arguments or items of a display say what its type is."""

_STR, _INT, _BOOL = builtin("str"), builtin("int"), builtin("bool")
_TRUE, _FALSE, _FLOAT = builtin("_True"), builtin("_False"), builtin("float")
_IDENTIFIER, _ATTRIBUTE, _LAMBDA = kinds("identifier"), kinds("attribute"), kinds("lambda")
_KEYWORD, _STRING = kinds("keyword_argument"), kinds("string")
_ARGUMENT_LIST, _COMMENT = kinds("argument_list"), kinds("comment", "line_continuation")
_UNUSUAL_ARGUMENTS = _LAMBDA | _COMMENT | kinds("list_splat", "dictionary_splat")
_QUOTES: Final = b"\"'"
_TYPE: Final = Name("type", PRELUDE)
_GETATTR: Final = Name("getattr", PRELUDE)
_DOTTED_STRING: Final = re.compile(rb"""["'](\w[\w.]*)["']""")
_OPERATORS: Final = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "%": "__mod__",
    "|": "__or__",
    "&": "__and__",
    "@": "__matmul__",
}


def element_of(iterable: Expr, is_async: bool = False) -> Expr:
    if is_async:
        return awaited(call_member(call_member(iterable, "__aiter__"), "__anext__"))
    return call_member(call_member(iterable, "__iter__"), "__next__")


def item_of(sequence: Expr, position: int) -> Expr:
    return Index(Unwrap(sequence, ITEMS), position)


def awaited(value: Expr) -> Expr:
    return None if value is None else Member(value, "__result__")


class Expressions(Conditions):
    def assign(self, target: Node, value: Expr, scope: Scope) -> None:
        raise NotImplementedError

    def named(self, node: Node, scope: Scope, kind: UseKind, arguments: int = -1) -> Expr:
        kind_id = node.kind_id
        if kind_id in _ATTRIBUTE:
            return self.on_attribute(node, scope, kind, arguments)
        if kind_id in _IDENTIFIER:
            return self.on_identifier(node, scope, kind, arguments)
        if node.type == "subscript":
            return self.on_subscript(node, scope, kind, arguments)
        return self.visit(node, scope)

    def on_attribute(self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1) -> Expr:
        children = node.named_children
        first, last = children[0], children[-1]
        base = self.on_identifier(first, scope) if first.kind_id in _IDENTIFIER else self.visit(first, scope)
        name = self.texts[self.source[last.start_byte : last.end_byte]]
        if name == "__class__":
            return None if base is None else ClassOf(base)
        member = Member(base, name)
        if base is not _STR:
            self.facts.use(name, member, kind, scope.source, last, arguments)
        if scope.has_paths and (path := self.text(node)) in scope.flow:
            return scope.flow[path]
        return None if base is None else member

    def on_call(self, node: Node, scope: Scope) -> Expr:
        children = node.named_children
        function, argument_list = children[0], children[-1]
        nodes = argument_list.named_children if argument_list.kind_id in _ARGUMENT_LIST else [argument_list]
        values: list[Expr] = []
        keywords: tuple[str, ...] = ()
        lambdas: tuple[tuple[int, Node], ...] = ()
        is_counted = True
        # Most of a file's nodes pass through here, so the commonest arguments are told apart without `visit`.
        for each in nodes:
            kind_id = each.kind_id
            if kind_id in _KEYWORD:
                pair = each.named_children
                keyword, each = pair[0], pair[-1]
                keywords += (self.texts[self.source[keyword.start_byte : keyword.end_byte]],)
                kind_id = each.kind_id
            if kind_id in _IDENTIFIER:
                values.append(self.on_identifier(each, scope))
            elif kind_id in _STRING:
                values.append(self.on_string(each, scope))
            elif kind_id not in _UNUSUAL_ARGUMENTS:
                values.append(self.visit(each, scope))
            elif kind_id in _LAMBDA:
                lambdas += ((len(values), each),)
                values.append(None)
            else:
                is_counted = is_counted and kind_id in _COMMENT
                self.visit(each, scope)
        count = len(values) if is_counted else -1
        if function.kind_id in _ATTRIBUTE:
            callee = self.on_attribute(function, scope, "calls", count)
        else:
            callee = self.named(function, scope, "calls", count)
        if len(values) > MAX_ITEMS:
            values, keywords, is_counted = values[: min(MAX_ITEMS, len(values) - len(keywords))], (), False
        for position, each in lambdas:
            if callee is None or position >= len(values):
                self.on_lambda(each, scope)
            else:
                values[position] = self.on_lambda(
                    each, scope, Expected(Call(callee, tuple(values), keywords), position)
                )
        if callee is None:
            return None
        is_plain = isinstance(callee, Member) and callee.name not in ("cast", "import_module")
        special = None if is_plain else self._special_call(function, callee, nodes, values, count, scope)
        return special or Call(callee, tuple(values), keywords, has_more=not is_counted)

    def _special_call(
        self, function: Node, callee: Expr, nodes: list[Node], values: list[Expr], count: int, scope: Scope
    ) -> Expr:
        index = scope.class_index
        if isinstance(callee, ClassOf):
            if index is not None and callee.instance == This(index):
                # The class that is constructed may be any subclass, so this is no call of this one.
                self.facts.use(
                    self.facts.definitions[index].name,
                    Defined(index),
                    "references",
                    scope.source,
                    function,
                    max(count, 0),
                )
        elif isinstance(callee, Name) and callee.name == "super":
            return None if index is None else Super(index)
        elif count == 1 and callee == _TYPE:
            return ClassOf(values[0])
        elif count >= 2 and callee == _GETATTR:
            if (name := self._quoted_name(nodes[1])).isidentifier():
                self.facts.use(name, Member(values[0], name), "references", scope.source, nodes[1])
                return values[0] and either(Member(values[0], name), *values[2:])
        elif count == 1 and values[0] is _STR and self.last_name(function) == "import_module":
            origin = self.origins.get(self.text(function).partition(".")[0], "")
            if origin.startswith("importlib") and (name := self._quoted_name(nodes[0])):
                return Import(name)
        elif count == 2 and self.last_name(function) == "cast":
            first = self.text(function).partition(".")[0]
            if "typing" in self.origins.get(first, ""):
                return self.annotation(nodes[0], scope)
        return None

    def _quoted_name(self, node: Node) -> str:
        match = _DOTTED_STRING.fullmatch(self.source, node.start_byte, node.end_byte)
        return match[1].decode() if match else ""

    def on_lambda(self, node: Node, scope: Scope, expected: Expr = None) -> Expr:
        inner = Scope("inline", scope.definition, scope)
        expected = bounded(expected)
        parameters = node.child_by_field_name("parameters")
        for position, parameter in enumerate([] if parameters is None else parts(parameters)):
            default = self.visit(parameter.child_by_field_name("value"), scope)
            name = parameter if parameter.kind_id in _IDENTIFIER else next(iter(parameter.named_children), None)
            if name is not None:
                inner.flow[self.text(name)] = bounded(default) or (expected and ParameterOf(expected, position))
        return Lambda((), bounded(self.visit(node.child_by_field_name("body"), inner)))

    def on_string(self, node: Node, scope: Scope) -> Expr:
        text = self.source[node.start_byte : node.end_byte]
        self.strings.add(text)
        if text[:1] not in _QUOTES:
            for child in node.named_children[1:-1]:
                if child.type == "interpolation":
                    self.visit_children(child, scope)
        return _STR

    def on_concatenated_string(self, node: Node, scope: Scope) -> Expr:
        self.visit_children(node, scope)
        return _STR

    def on_integer(self, node: Node, scope: Scope) -> Expr:
        return _INT

    def on_float(self, node: Node, scope: Scope) -> Expr:
        return _FLOAT

    def on_true(self, node: Node, scope: Scope) -> Expr:
        return _TRUE

    def on_false(self, node: Node, scope: Scope) -> Expr:
        return _FALSE

    def on_none(self, node: Node, scope: Scope) -> Expr:
        return NOTHING

    def on_not_operator(self, node: Node, scope: Scope) -> Expr:
        self.visit_children(node, scope)
        return _BOOL

    on_comparison_operator = on_not_operator

    def on_keyword_argument(self, node: Node, scope: Scope) -> Expr:
        return self.visit(node.named_children[-1], scope)

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        values = self._items(node, scope)
        return values[0] if values else None

    def _items(self, node: Node, scope: Scope) -> list[Expr]:
        return [
            self.on_string(each, scope) if kind_id in _STRING else self.visit(each, scope)
            for each in node.named_children
            if (kind_id := each.kind_id) not in _COMMENT
        ]

    def on_list(self, node: Node, scope: Scope) -> Expr:
        return builtin("list", _any_of(self._items(node, scope)))

    def on_set(self, node: Node, scope: Scope) -> Expr:
        return builtin("set", _any_of(self._items(node, scope)))

    def on_tuple(self, node: Node, scope: Scope) -> Expr:
        items = self._items(node, scope)
        return TupleOf(tuple(items)) if 0 < len(items) <= MAX_ITEMS else builtin("tuple", _any_of(items))

    on_expression_list = on_tuple

    def on_list_splat(self, node: Node, scope: Scope) -> Expr:
        return element_of(self.on_parenthesized_expression(node, scope))

    def on_pair(self, node: Node, scope: Scope) -> Expr:
        children = node.named_children
        return TupleOf((self.visit(children[0], scope), self.visit(children[-1], scope)))

    def on_dictionary(self, node: Node, scope: Scope) -> Expr:
        return _mapping_of(self._items(node, scope))

    def on_subscript(self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1) -> Expr:
        head, *items = parts(node)
        name = self.last_name(head)
        if name[:1].isupper() and not name.isupper():
            generic = self.named(head, scope, kind, arguments)
            return Index(generic, None, tuple([InstanceOf(self.visit(each, scope)) for each in items]))
        base = self.visit(head, scope)
        for each in items:
            self.visit(each, scope)
        if base is None or not items or items[0].type == "slice":
            return base
        text = self.source[items[0].start_byte : items[-1].end_byte]
        return item_of(base, int(text)) if len(text) < 4 and text.removeprefix(b"-").isdigit() else Index(base)

    def on_await(self, node: Node, scope: Scope) -> Expr:
        return awaited(self.on_parenthesized_expression(node, scope))

    def on_yield(self, node: Node, scope: Scope) -> Expr:
        value = self.on_parenthesized_expression(node, scope)
        scope.yields.append(element_of(value) if any(each.type == "from" for each in node.children[:2]) else value)
        return None

    def on_binary_operator(self, node: Node, scope: Scope) -> Expr:
        left, *_, right = self._items(node, scope) or [None, None]
        operator = node.child_by_field_name("operator")
        if left is _STR or left is right:
            return left
        method = _OPERATORS.get("" if operator is None else operator.type)
        return None if method is None else bounded(call_member(left, method))

    def on_named_expression(self, node: Node, scope: Scope) -> Expr:
        children = node.named_children
        value = self.visit(children[-1], scope)
        while scope.kind == "inline" and scope.outer is not None:
            scope = scope.outer
        self.bind(children[0], value, scope)
        return value

    def _comprehend(self, node: Node, scope: Scope) -> Expr:
        body, *clauses = parts(node)
        inner = Scope("inline", scope.definition, scope)
        for clause in clauses:
            if clause.type == "for_in_clause" and (target := clause.child_by_field_name("left")) is not None:
                iterables = [
                    self.visit(each, inner) for each in clause.children_by_field_name("right") if each.is_named
                ]
                self.assign(target, element_of(either(*iterables), clause.children[0].type == "async"), inner)
            else:
                self.visit_children(clause, inner)
                for condition in parts(clause):
                    inner.flow |= self.narrowings(condition, True, inner)
        return bounded(self.visit(body, inner))

    def on_list_comprehension(self, node: Node, scope: Scope) -> Expr:
        return builtin("list", self._comprehend(node, scope))

    def on_set_comprehension(self, node: Node, scope: Scope) -> Expr:
        return builtin("set", self._comprehend(node, scope))

    def on_generator_expression(self, node: Node, scope: Scope) -> Expr:
        return typing_class("Generator", self._comprehend(node, scope))

    def on_dictionary_comprehension(self, node: Node, scope: Scope) -> Expr:
        return _mapping_of([self._comprehend(node, scope)])


def _any_of(items: list[Expr]) -> Expr:
    distinct = list(dict.fromkeys(items))
    if len(distinct) > MAX_ITEMS:
        distinct[MAX_ITEMS:] = [None]
    return either(*distinct) if distinct else None


def _mapping_of(pairs: list[Expr]) -> Expr:
    known = [each.items if isinstance(each, TupleOf) and len(each.items) == 2 else (None, None) for each in pairs]
    return builtin("dict", _any_of([key for key, _ in known]), _any_of([value for _, value in known]))
