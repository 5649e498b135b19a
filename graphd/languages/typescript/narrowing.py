"""Conditions, and what they show of the values that they test."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Call, Expr, First, InstanceOf, Lambda, Member, Narrow, Tagged, builtin, either
from graphd.languages.typescript.conventions import PROVEN, PROVEN_OF_THIS, TAGS_OF
from graphd.languages.typescript.expressions import Expressions
from graphd.languages.typescript.names import BOOLEAN, NUMBER, STRING, Narrowed, first_part
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.walker import parts

_LEAVES: Final = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_COMPARISONS: Final = frozenset({"==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof"})
_TYPEOF: Final[dict[str, Expr]] = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN, "function": Lambda((), None)}
_EQUALITIES: Final = frozenset({"==", "===", "!=", "!=="})
_FALSY: Final = ("false", "null", "undefined")
# Each test lengthens what is said of its subject from there on, so those that seldom tell types apart are left out.
_FLAG: Final = re.compile(r"(?:ok|success|valid|done)$|is[A-Z]")
_SELDOM_TELLING: Final = frozenset({("null",), ("undefined",), ("0",)})
_ASSERTION: Final = re.compile(rb"(?:[\w$]+\.)?(?:(?P<plain>assert(?:\.ok)?|invariant)|(?:assert|ensure|check)\w+)\(")
_NOTHING_SHOWN: Final[tuple[Narrowed, Narrowed]] = ({}, {})


class Narrowing(Expressions):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self._shown: tuple[int, Narrowed, Narrowed] = (0, {}, {})

    def condition(self, node: Node | None, scope: Scope, expected: Expr = None) -> tuple[Expr, Narrowed, Narrowed]:
        """An expression's value, and what holds when it is true and when it is false."""
        while node is not None and node.type == "parenthesized_expression" and node.named_child_count == 1:
            node = node.named_children[0]
        value = self.expect(node, scope, expected)
        if node is not None and node.type == "call_expression" and isinstance(value, Call):
            return value, *self._guarded(node, value, scope)
        if (
            node is not None
            and node.type == "member_expression"
            and isinstance(value, Member)
            and _FLAG.match(value.name)
        ):
            if_false, if_true = self._discriminated(node, value, _FALSY, scope)
            return value, if_true, if_false
        return (value, *self._shown[1:]) if node is not None and self._shown[0] == node.id else (value, {}, {})

    def _guarded(self, node: Node, call: Call, scope: Scope) -> tuple[Narrowed, Narrowed]:
        """Any function may be a type guard. If it is not, the value stays as it was."""
        listed = node.child_by_field_name("arguments")
        subject = first_part(listed) if listed is not None and call.arguments else None
        if subject is None:
            callee = node.named_children[0]
            if not (isinstance(call.callee, Member) and callee.type == "member_expression"):
                return _NOTHING_SHOWN
            return self._tested(callee.named_children[0], call.callee.base, Member(call, PROVEN_OF_THIS), scope)
        proof = Call(call.callee, (None, *call.arguments[1:]), (), call.type_arguments)
        return self._tested(subject, call.arguments[0], Member(proof, PROVEN), scope)

    def _tested(self, node: Node, value: Expr, type_: Expr, scope: Scope) -> tuple[Narrowed, Narrowed]:
        key = self.subject(node, scope)
        if key is None or type_ is None:
            return _NOTHING_SHOWN
        passed = self.kept(First((Narrow(value, type_), value)))
        return {key: passed}, {key: value and self.kept(Narrow(value, type_, negated=True))}

    def _discriminated(self, node: Node, value: Expr, tags: tuple[str, ...], scope: Scope) -> tuple[Narrowed, Narrowed]:
        """What follows for `x` when `x.kind` is one of the tags, and when it is none."""
        if (
            node.type != "member_expression"
            or not isinstance(value, Member)
            or not all(tags)
            or tags in _SELDOM_TELLING
        ):
            return _NOTHING_SHOWN
        key = self.subject(node.named_children[0], scope)
        if key is None or key == b"this" or (isinstance(key, Binding) and key.definition):
            return _NOTHING_SHOWN
        name = TAGS_OF + value.name
        same, different = (self.kept(Tagged(value.base, name, tags, negated)) for negated in (False, True))
        return {key: same}, {key: different}

    def subject(self, node: Node, scope: Scope) -> Binding | bytes | None:
        if node.type == "identifier":
            return scope.find(self.text(node))
        return self.path_of(node) if node.type in ("member_expression", "this") else None

    def under(self, shown: Narrowed, node: Node | None, scope: Scope, expected: Expr = None) -> Expr:
        before = self.narrowed
        self.narrowed = before | shown
        value = self.expect(node, scope, expected)
        self.leave_branch(before)
        return value

    def leave_branch(self, before: Narrowed) -> None:
        """What the branch assigned to is no longer narrowed."""
        self.narrowed = {key: value for key, value in before.items() if key in self.narrowed}

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        if self.source[node.start_byte] != ord("!"):
            return super().on_unary_expression(node, scope)
        _, if_true, if_false = self.condition(node.child_by_field_name("argument"), scope)
        self._shown = (node.id, if_false, if_true)
        return BOOLEAN

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left, sign, right = (node.child_by_field_name(each) for each in ("left", "operator", "right"))
        if left is None or sign is None or right is None:
            return None
        operator = sign.type
        if operator in ("&&", "||", "??"):
            return self._logical(node, left, operator, right, scope)
        tested = left.child_by_field_name("argument") if self.source.startswith(b"typeof", left.start_byte) else None
        one, other = self.visit(tested or left, scope), self.visit(right, scope)
        if operator == "instanceof":
            self._shown = (node.id, *self._tested(left, one, other and InstanceOf(other), scope))
        elif operator in _EQUALITIES:
            if tested is not None and right.type == "string":
                same, different = self._tested(tested, one, _TYPEOF.get(self.string(right)), scope)
            elif tag := self.tag(right):
                same, different = self._discriminated(left, one, (tag,), scope)
            else:
                same, different = self._discriminated(right, other, (self.tag(left),), scope)
            self._shown = (node.id, different, same) if operator[0] == "!" else (node.id, same, different)
        return BOOLEAN if operator in _COMPARISONS else STRING if STRING in (one, other) else NUMBER

    def _logical(self, node: Node, left: Node, operator: str, right: Node, scope: Scope) -> Expr:
        expected = self.expected_of(node)
        one, if_true, if_false = self.condition(left, scope, expected)
        before = self.narrowed
        self.narrowed = before | (if_true if operator == "&&" else if_false)
        other, also_if_true, also_if_false = self.condition(right, scope, expected)
        self.leave_branch(before)
        if operator == "&&":
            self._shown = (node.id, if_true | also_if_true, {})
            return other
        in_both = {
            key: self.kept(either(value, also_if_true[key])) for key, value in if_true.items() if key in also_if_true
        }
        self._shown = (node.id, in_both, if_false | also_if_false)
        return one if one is not None and self.is_empty(right) else either(one, other)

    def is_empty(self, node: Node) -> bool:
        """A fallback such as `[]` adds nothing to the type of what it stands in for."""
        return node.type in ("array", "object") and not node.named_child_count

    def on_ternary_expression(self, node: Node, scope: Scope) -> Expr:
        expected = self.expected_of(node)
        _, *shown = self.condition(node.child_by_field_name("condition"), scope)
        branches = [node.child_by_field_name(each) for each in ("consequence", "alternative")]
        values = [self.under(known, branch, scope, expected) for known, branch in zip(shown, branches, strict=True)]
        telling = [
            value for value, branch in zip(values, branches, strict=True) if not (branch and self.is_empty(branch))
        ]
        return either(*(telling or values))

    def on_if_statement(self, node: Node, scope: Scope) -> None:
        _, if_true, if_false = self.condition(node.child_by_field_name("condition"), scope)
        consequence, alternative = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
        self.under(if_true, consequence, scope)
        if alternative is not None:
            self.under(if_false, alternative, scope)
        if if_false and _leaves(consequence):
            self.narrowed = self.narrowed | if_false
        elif if_true and _leaves(alternative):
            self.narrowed = self.narrowed | if_true

    def on_switch_statement(self, node: Node, scope: Scope) -> None:
        tested, body = node.child_by_field_name("value"), node.child_by_field_name("body")
        if tested is None or body is None:
            return
        tested = first_part(tested) or tested
        value, inner = self.visit(tested, scope), Scope(scope)
        cases = [(each, each.child_by_field_name("value")) for each in parts(body)]
        every_tag = tuple(filter(None, [self.tag(label) for _, label in cases if label is not None]))
        reaching: list[str] = []  # The tags of this case, and of those that fall through to it.
        for case, label in cases:
            _, shown, _ = self.condition(label, inner)
            reaching.append("" if label is None else self.tag(label))
            if label is None and len(reaching) == 1:
                shown = self._discriminated(tested, value, every_tag, scope)[1]
            elif tested.type != "true" or len(reaching) > 1:
                shown = self._discriminated(tested, value, tuple(reaching), scope)[0]
            statements = [each for each in parts(case) if each != label]
            before = self.narrowed
            self.narrowed = before | shown
            self.block(statements, inner)
            self.leave_branch(before)
            if statements and _leaves(statements[-1]):
                reaching = []

    def block(self, statements: list[Node], scope: Scope) -> None:
        raise NotImplementedError

    def assertion(self, node: Node, scope: Scope) -> bool:
        """Read a statement as one that throws unless what it says holds, if its name suggests that."""
        match = _ASSERTION.match(self.source, node.start_byte)
        call = match and first_part(node)
        listed = call.child_by_field_name("arguments") if call else None
        if match is None or listed is None or listed.start_byte != match.end() - 1 or self.may_define(listed):
            return False
        _, shown, _ = self.condition(call, scope)
        if match["plain"]:
            with self.facts.muted():
                _, shown, _ = self.condition(first_part(listed), scope)
        self.narrowed = self.narrowed | shown
        return True

    def inferred_guard(self, body: Node, scope: Scope) -> Expr:
        """The result of a callback that selects items: a guard, if it does nothing but test its parameter."""
        _, if_true, if_false = self.condition(body, scope)
        item = next(iter(scope.names.values()), None)
        return builtin("Guard", if_true[item]) if item and item in if_true and item in if_false else BOOLEAN

    def on_while_statement(self, node: Node, scope: Scope) -> None:
        _, if_true, _ = self.condition(node.child_by_field_name("condition"), scope)
        self.under(if_true, node.child_by_field_name("body"), scope)


def _leaves(statement: Node | None) -> bool:
    while statement is not None and statement.type in ("statement_block", "else_clause"):
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _LEAVES
