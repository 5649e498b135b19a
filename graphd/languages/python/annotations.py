"""Type annotations, as the instances that they describe."""

from typing import Final

from tree_sitter import Node, Parser

from graphd.facts.definitions import UseKind
from graphd.facts.expressions import (
    NOTHING,
    PRELUDE,
    ClassOf,
    Expr,
    InstanceOf,
    Lambda,
    Member,
    Name,
    This,
    TupleOf,
    builtin,
    either,
)
from graphd.languages.python.names import GRAMMAR, Names
from graphd.languages.python.scope import Scope
from graphd.languages.walker import MAX_DEPTH, parts

_WRAPPERS: Final = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"})
_COMMON_WORDS: Final = frozenset({"Any", "Callable", "Literal", "Optional", "Tuple", "Type", "Union"})
"""Special forms whose names a project may well use for classes of its own."""
SPECIAL_FORMS: Final = _WRAPPERS | _COMMON_WORDS | {"Self", "TypeGuard", "TypeIs", "TypeAlias", "tuple", "type"}


def typing_class(name: str, *arguments: Expr) -> Expr:
    return InstanceOf(Member(Name("_typing", PRELUDE), name), arguments)


class Annotations(Names):
    def named(self, node: Node, scope: Scope, kind: UseKind, arguments: int = -1) -> Expr:
        """Visit a node whose last name, if it has one, is used in a particular way."""
        raise NotImplementedError

    def last_name(self, node: Node) -> str:
        """The last part of a dotted name, as it was before any `import ... as`."""
        if node.type == "attribute":
            return self.text(node.named_children[-1])
        if node.type != "identifier":
            return ""
        name = self.text(node)
        return self.origins.get(name, name).rpartition(".")[2]

    def special_form(self, node: Node) -> str:
        name = self.last_name(node)
        if name not in SPECIAL_FORMS:
            return ""
        first = self.text(node).partition(".")[0]
        origin = self.origins.get(first)
        if origin is None:
            return "" if first in self.module.named and name != "tuple" else name
        is_standard = any(word in origin for word in ("typing", "collections", "compat"))
        return name if is_standard or name not in _COMMON_WORDS else ""

    def annotation(self, node: Node | None, scope: Scope, depth: int = 0) -> Expr:
        if node is None or depth > MAX_DEPTH // 3:
            self.visit(node, scope)
            return None
        kind = node.type
        if kind in ("identifier", "attribute"):
            return self._plain(node, scope)
        if kind == "none":
            return NOTHING
        inner = parts(node)
        if kind in ("type", "parenthesized_expression") and inner:
            return self.annotation(inner[0], scope, depth + 1)
        if kind in ("union_type", "binary_operator"):
            return either(*[self.annotation(each, scope, depth + 1) for each in inner])
        if kind == "subscript" and inner:
            return self.generic(inner[0], inner[1:], scope, "references", depth)
        if kind == "generic_type" and len(inner) == 2:
            return self.generic(inner[0], parts(inner[1]), scope, "references", depth)
        if kind == "string" and len(inner) == 3:
            return self._quoted(inner[1], scope, depth)
        self.visit(node, scope)
        return None

    def _plain(self, node: Node, scope: Scope) -> Expr:
        form, named = self.special_form(node), self.visit(node, scope)
        if form == "Self":
            return None if scope.class_index is None else This(scope.class_index)
        if form == "Tuple":
            return builtin("tuple")
        return None if named is None or (form and form != "tuple") else InstanceOf(named)

    def _quoted(self, content: Node, scope: Scope, depth: int) -> Expr:
        root = Parser(GRAMMAR, included_ranges=[content.range]).parse(self.source).root_node
        statements = root.named_children
        if root.has_error or len(statements) != 1 or statements[0].type != "expression_statement":
            return None
        return self.annotation(statements[0].named_children[0], scope, depth + 1)

    def generic(self, head: Node, items: list[Node], scope: Scope, kind: UseKind, depth: int = 0) -> Expr:
        form, named = self.special_form(head), self.named(head, scope, kind)
        items = [each.named_children[0] if each.type == "type" and each.named_children else each for each in items]
        if form == "Literal" or not items:
            # Strings are not told apart, so none is seen to fit an overload that takes a particular one.
            return either(*[builtin("_Literal") if it.type == "string" else self.visit(it, scope) for it in items])
        if form in _WRAPPERS:
            for each in items[1:]:
                self.visit(each, scope)
            return self.annotation(items[0], scope, depth + 1)
        if form == "Callable":
            listed = parts(items[0]) if items[0].type == "list" else items[:-1]
            parameters = tuple([self.annotation(each, scope, depth + 1) for each in listed])
            return Lambda(parameters, self.annotation(items[-1], scope, depth + 1))
        arguments = tuple([self.annotation(each, scope, depth + 1) for each in items])
        if form in ("Optional", "Union"):
            return either(*arguments)
        if form in ("Type", "type"):
            return ClassOf(arguments[0])
        if form in ("Tuple", "tuple"):
            return builtin("tuple", arguments[0]) if items[-1].type == "ellipsis" else TupleOf(arguments)
        return builtin("bool") if form else InstanceOf(named, arguments)
