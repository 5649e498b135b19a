"""Patterns: the locals that they bind, and the constants and variants that they use."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import TYPES, ClassOf, Expr, InstanceOf, Member, Name, Narrow, ParameterOf
from graphd.languages.builder import bounded
from graphd.languages.nodes import has_token
from graphd.languages.rust.paths import Paths, first, member
from graphd.languages.rust.scope import FIELDS, TERMS, Local, Scope
from graphd.languages.walker import MAX_DEPTH, parts

STANDARD_PAYLOADS: Final = {"Some": "__output", "Ok": "__output", "Err": "__error"}
_TRANSPARENT: Final = frozenset({"ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"})


def is_variant(path: Expr) -> bool:
    """Whether a path is spelled as a type's member, which a struct never is."""
    if not isinstance(path, Member):
        return False
    base = path.base
    return base.name[:1].isupper() if isinstance(base, (Name, Member)) else isinstance(base, ClassOf)


class Patterns(Paths):
    def bind(self, node: Node | None, value: Expr, scope: Scope, depth: int = 0) -> None:
        if node is None or depth > MAX_DEPTH:
            return
        kind = node.type
        depth += 1
        if kind in ("identifier", "self"):
            name = self.name(node)
            if name[:1].isupper():
                self.visit(node, scope)
            else:
                scope.locals[name] = Local(bounded(value))
        elif kind in _TRANSPARENT:
            for each in parts(node):
                self.bind(each, value, scope, depth)
        elif kind == "or_pattern":
            self._bind_alternatives(node, value, scope, depth)
        elif kind == "tuple_struct_pattern":
            self._bind_payload(node, value, scope, depth)
        elif kind == "struct_pattern":
            self._bind_fields(node, value, scope, depth)
        elif kind == "tuple_pattern":
            positions = self._positions(node)
            for each, position in positions:
                whole = len(positions) == 1 and not has_token(node, ",")
                item = None if position is None else member(value, str(position), FIELDS)
                self.bind(each, value if whole else item, scope, depth)
        elif kind == "slice_pattern":
            for each in parts(node):
                is_rest = each.type == "captured_pattern" and self.text(each).endswith("..")
                self.bind(each, value if is_rest else member(value, "__element"), scope, depth)
        else:
            self.visit(node, scope)

    def _bind_alternatives(self, node: Node, value: Expr, scope: Scope, depth: int) -> None:
        waiting = [node]
        while waiting:  # They nest to the left, as deep as they are many.
            each = waiting.pop()
            if each.type == "or_pattern":
                waiting += parts(each)
            else:
                self.bind(each, value, scope, depth)

    @staticmethod
    def _positions(node: Node) -> list[tuple[Node, int | None]]:
        """The patterns between parentheses. Those after `..` have no known position."""
        found: list[tuple[Node, int | None]] = []
        position: int | None = None
        for each in node.children:
            kind = each.type
            if kind == "(":
                position = 0
            elif kind == "," and position is not None:
                position += 1
            elif kind == "remaining_field_pattern":
                position = None
            elif each.is_named and not each.is_extra and (found or position is not None or each.prev_sibling):
                found.append((each, position))
        return found

    def _bind_payload(self, node: Node, value: Expr, scope: Scope, depth: int) -> None:
        path_node = node.child_by_field_name("type")
        name = self.last_word(path_node)
        path = self.named(path_node, scope, TERMS, "references")
        is_standard = name in STANDARD_PAYLOADS and not is_variant(path)
        for each, position in self._positions(node):
            payload: Expr = None
            if is_standard:
                payload = member(value, STANDARD_PAYLOADS[name])
            elif position is not None and path is not None:
                payload = ParameterOf(first(member(value, name), path), position)
                if not is_variant(path):
                    payload = first(Member(Narrow(value, InstanceOf(path)), str(position), FIELDS), payload)
            self.bind(each, payload, scope, depth)

    def _bind_fields(self, node: Node, value: Expr, scope: Scope, depth: int) -> None:
        path_node = node.child_by_field_name("type")
        path = self.named(path_node, scope, TYPES | TERMS, "references")
        fields: Expr = None
        if path is not None:
            fields = ParameterOf(first(member(value, self.last_word(path_node)), path), 0)
            if not is_variant(path):
                fields = first(Narrow(value, InstanceOf(path)), fields)
        for each in node.named_children:
            if each.type == "field_pattern" and (name_node := each.child_by_field_name("name")) is not None:
                name = self.name(name_node)
                if name_node.type == "shorthand_field_identifier":
                    scope.locals[name] = Local(bounded(member(fields, name, FIELDS)))
                else:
                    self.bind(each.child_by_field_name("pattern"), member(fields, name, FIELDS), scope, depth)
