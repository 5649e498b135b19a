"""`switch`: what each case shows of the tested value, and whether there has to be a case for every value."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, Lambda, Lookup, Member, TupleOf
from graphd.languages.kit import MATCH, Table, child, covering, field_parts, first_part, parts
from graphd.languages.typescript.conditions import assume, condition, leave_branch, tag_test
from graphd.languages.typescript.conventions import SWITCH
from graphd.languages.typescript.declarations import read_statements
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.nodes import ends_in_a_jump, path_of
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import tag_of, use_text

reads = Table()

_TAKES_ONLY_NEVER: Final = Lambda((NOTHING,), None)
_MAY_BE_UNDEFINED: Final = re.compile(rb"\b(?:undefined|void|any|unknown|ReactNode|Generator)\b")
_CALL_OF_ONE_NAME: Final = re.compile(rb"(?<![\w$])([\w$]++)\(\s*+([\w$.]++)\s*+[,)]")
_HELD_AS_NEVER: Final = re.compile(rb":\s*never\s*=\s*([\w$.]+)\s*[;\n}]|(?<![\w$.])([\w$.]++) satisfies never")


@reads("switch_statement")
def _switch(context: Context, node: Node, scope: Scope) -> None:
    tested = child(node, "value")
    if tested is None:
        return
    tested = first_part(tested) or tested
    value, inner = context.visit(tested, scope), scope.block()
    cases = [(case, child(case, "value")) for case in field_parts(node, "body")]
    tags = [tag_of(context, label) for _, label in cases if label is not None]
    if value is not None and tags and all(tags) and not context.state.is_javascript:
        _use_cover(context, node, tested, value, tags, scope)
    reaching: list[str] = []  # The tags of this case, and of those that fall through to it.
    for case, label in cases:
        reaching.append("" if label is None else tag_of(context, label))
        is_entered_alone = len(reaching) == 1
        if label is None and is_entered_alone:
            shown = tag_test(context, tested, value, tuple(filter(None, tags)), scope).if_false
        elif tested.type == "true":  # Each label is a condition.
            _, outcomes = condition(context, label, inner)
            shown = outcomes.if_true if is_entered_alone else {}
        else:
            visit_used(context, label, inner, MATCH)
            use_text(context, label or case, reaching[-1], value, scope)
            shown = tag_test(context, tested, value, tuple(reaching), scope).if_true
        statements = [part for part in parts(case) if part != label]
        before = assume(context, shown)
        read_statements(context, statements, inner)
        leave_branch(context, before)
        if statements and ends_in_a_jump(statements[-1]):
            reaching = []


def _use_cover(context: Context, switch: Node, tested: Node, value: Expr, tags: list[str], scope: Scope) -> None:
    receiver = _receiver_of_the_rest(context, switch, path_of(context, tested), scope)
    if receiver is None:
        return
    target = Lookup(SWITCH, TupleOf((value, receiver)), "")
    # What the function has compared something with, it may have dealt with before the switch.
    usage = covering(tuple(sorted({*tags, *scope.frame.compared})))
    for name in dict.fromkeys([tags[0][1:], value.name if isinstance(value, Member) else tags[0][1:]]):
        context.use(name, target, scope, switch, usage)


def _receiver_of_the_rest(context: Context, switch: Node, tested: bytes, scope: Scope) -> Expr:
    """The function that is given what no case takes. The switch is exhaustive if that takes only `never`."""
    default = next((case for case in field_parts(switch, "body") if case.type == "switch_default"), None)
    following = switch.next_named_sibling
    while following is not None and following.is_extra:
        following = following.next_named_sibling
    rest = default or following
    if rest is None:
        return _TAKES_ONLY_NEVER if _ends_a_function_with_a_result(context, switch) else None
    subjects, code = (tested, tested.rpartition(b".")[0]), context.bytes_of(rest)
    if any(match[match.lastindex or 0] in subjects for match in _HELD_AS_NEVER.finditer(code)):
        return _TAKES_ONLY_NEVER
    callees = [scope.find(call[1].decode()) for call in _CALL_OF_ONE_NAME.finditer(code) if call[2] in subjects]
    return next((callee.value for callee in reversed(callees) if callee is not None), None)


def _ends_a_function_with_a_result(context: Context, switch: Node) -> bool:
    function = switch.parent and switch.parent.parent
    result = function and child(function, "return_type")
    return result is not None and not _MAY_BE_UNDEFINED.search(context.bytes_of(result))
