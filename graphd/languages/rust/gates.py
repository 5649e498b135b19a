"""Notes of the attributes that decide whether Cargo compiles and runs a test."""

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child
from graphd.languages.rust.attributes import TESTS_WITH_CASES, Attributes, parse_attributes
from graphd.languages.rust.state import Context, Scope, note
from graphd.languages.rust.tokens import split

_RSTEST_CASES: Final = re.compile(r"#\[\s*(?:case|values|files)\b|\brstest\s*\(")
_BRACKETED_CFG: Final = re.compile(r"\[ ?cfg ?\((.*)\) ?\]")
_MAX_EARLIER_TOKENS: Final = 60
_TEST_ATTRIBUTE: Final = re.compile(r"(?:\w+::)*(?:\w+_)?test\b")


def note_test(context: Context, index: int, function: Node, attributes: Attributes, scope: Scope) -> None:
    note_conditions(context, index, conditions(context, attributes, scope))
    if "ignore" in attributes.names:
        note(context, "ignored_tests", index)
    if "rstest" in attributes.names:  # With fixtures alone, it stays one function.
        written = (attributes.text, context.text(child(function, "parameters")))
        has_cases = "case" in attributes.names or any(map(_RSTEST_CASES.search, written))
    else:
        has_cases = not TESTS_WITH_CASES.isdisjoint(attributes.names)
    if has_cases:
        note(context, "tests_with_cases", index)


def note_inner_conditions(context: Context, index: int, module_body: Node) -> None:
    """Those of `#![cfg(...)]`."""
    if b"#![cfg" in context.source:
        inner = [node for node in module_body.named_children if node.type == "inner_attribute_item"]
        if inner:
            note_conditions(context, index, _predicates(context, parse_attributes(context, inner)))


def note_conditions(context: Context, index: int, predicates: list[str]) -> None:
    for predicate in predicates:
        note(context, "conditions", (index, predicate))


def conditions(context: Context, attributes: Attributes, scope: Scope) -> list[str]:
    return [*scope.frame.conditions, *_predicates(context, attributes)]


def branch_conditions(context: Context, branch: Node) -> list[str]:
    """In a `cfg_if!`: the branch's own predicate, and the opposite of each earlier one."""
    found: list[str] = []
    is_own, token = True, branch.prev_named_sibling
    for _ in range(_MAX_EARLIER_TOKENS):
        if token is None:
            break
        if context.source[token.start_byte] == ord("{"):
            is_own = False
        elif written := _BRACKETED_CFG.fullmatch(_text(context, [token])):
            found.append(written[1] if is_own else f"not({written[1]})")
        token = token.prev_named_sibling
    return found


def _predicates(context: Context, attributes: Attributes) -> list[str]:
    """The predicates of `cfg`, and of a `cfg_attr` that makes a function a test. Plain `test` is left out."""
    found = []
    for name, node in zip(attributes.names, attributes.nodes, strict=True):
        if name in ("cfg", "cfg_attr") and (arguments := child(node, "arguments")):
            predicate, *given = [_text(context, part) for part in split(arguments.children[1:-1], (",",))] or [""]
            if predicate != "test" and (name == "cfg" or any(map(_TEST_ATTRIBUTE.match, given))):
                found.append(predicate)
    return found


def _text(context: Context, tokens: Sequence[Node]) -> str:
    text = "".join(context.text(token) for token in tokens if not token.is_extra)
    return " ".join(re.sub(r"//.*", "", text).split())
