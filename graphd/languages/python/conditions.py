"""Conditions, and what they say of the types of the names in them."""

from tree_sitter import Node

from graphd.facts.expressions import ClassOf, Defined, Expr, Name, Narrow, either
from graphd.languages.builder import bounded
from graphd.languages.python.annotations import Annotations
from graphd.languages.python.scope import Scope
from graphd.languages.walker import parts


class Conditions(Annotations):
    def on_boolean_operator(self, node: Node, scope: Scope) -> Expr:
        first, last = node.named_children[0], node.named_children[-1]
        operator = node.child_by_field_name("operator")
        is_and = operator is not None and operator.type == "and"
        left = self.visit(first, scope)
        right = self._visit_assuming(first, is_and, last, scope)
        return right if is_and else either(left, right)

    def on_conditional_expression(self, node: Node, scope: Scope) -> Expr:
        children = parts(node)
        if len(children) != 3:
            self.visit_children(node, scope)
            return None
        self.visit(children[1], scope)
        return either(
            *[self._visit_assuming(children[1], is_true, children[2 - 2 * is_true], scope) for is_true in (True, False)]
        )

    def _visit_assuming(self, condition: Node, is_true: bool, node: Node, scope: Scope) -> Expr:
        narrowed = self.narrowings(condition, is_true, scope)
        if not narrowed:
            return self.visit(node, scope)
        before = scope.flow
        scope.flow = before | narrowed
        value = self.visit(node, scope)
        scope.flow = {name: held for name, held in scope.flow.items() if name not in narrowed} | before
        return value

    def narrowings(self, condition: Node, is_true: bool, scope: Scope) -> dict[str, Expr]:
        """What names and attribute paths hold once a condition, already visited, has come out one way."""
        narrowed: dict[str, Expr] = {}
        if self.source.find(b"isinstance", condition.start_byte, condition.end_byte) < 0 and (
            self.source.find(b"issubclass", condition.start_byte, condition.end_byte) < 0
        ):
            return narrowed
        waiting = [(condition, is_true)]
        while waiting:
            node, outcome = waiting.pop()
            inner = parts(node)
            if node.type in ("parenthesized_expression", "not_operator") and inner:
                waiting.append((inner[0], outcome == (node.type != "not_operator")))
            elif node.type == "boolean_operator":
                if (operator := node.child_by_field_name("operator")) and (operator.type == "and") == outcome:
                    waiting += [(each, outcome) for each in reversed(inner)]
            elif node.type == "call" and len(tested := parts(inner[-1])) == 2:
                self._narrow(self.text(inner[0]), tested[0], tested[1], outcome, scope, narrowed)
        return narrowed

    def _narrow(
        self, test: str, subject: Node, classes: Node, outcome: bool, scope: Scope, narrowed: dict[str, Expr]
    ) -> None:
        if subject.type == "named_expression":
            subject = subject.named_children[0]
        if test not in ("isinstance", "issubclass") or subject.type not in ("identifier", "attribute"):
            return
        path = self.text(subject)
        if scope.kind not in ("function", "inline") or path in scope.named:
            return
        with self.facts.muted():
            held = narrowed[path] if path in narrowed else self.visit(subject, scope)
            options = parts(classes) if classes.type == "tuple" else [classes]
            wanted = either(*[self.annotation(each, scope) for each in options])
        if isinstance(held, (Name, Defined)):  # not a local, so its later uses must still be seen
            return
        if test == "issubclass":
            if outcome:
                narrowed[path] = ClassOf(wanted)
        elif outcome or held is not None:
            narrowed[path] = bounded(Narrow(held, wanted, not outcome)) if held is not None else wanted
        scope.has_paths |= "." in path
