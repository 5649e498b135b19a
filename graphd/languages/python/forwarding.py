"""Functions that pass things on: decorators that keep a signature, and `__getattr__`."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import Parameter
from graphd.languages.kit import child, field_parts, first_part
from graphd.languages.python.bindings import mark
from graphd.languages.python.state import Context
from graphd.languages.python.vocabulary import ANSWERS

_VARIABLE: Final = r"_?(?:[A-Z]|Fn|Func|T[A-Z_]\w*|\w*[a-z_]T)"
_TYPED_TO_KEEP: Final = re.compile(
    rf"\([^:]*:(?P<whole>{_VARIABLE})\)->(?P=whole)$"
    rf"|->[\w.]*Callable\[\[(?P<made>{_VARIABLE})\],(?P=made)\]$"
    r"|(?:\([^:]*:|->[\w.]*Callable\[\[)[\w.]*Callable\[(?P<spec>\w+),.*(?:->|\],)[\w.]*Callable\[(?P=spec),"
)
"""`(f: F) -> F`, `-> Callable[[F], F]`, and either with `Callable[P, ...]` in place of `F`."""
_RETURNED: Final = re.compile(
    r"return (?:[\w.]*cast\(.*?, )?(?:[\w.]*update_wrapper\(|[\w.]*wraps\(\w+\)\()?(\w+)[\w, ]*\)*"
)
_NAME_TEST: Final = re.compile(r"""\w+ (?:== ["']\w+["']|in [(\[{](?:\s*["']\w+["'],?)+\s*[)\]}])""")


def is_transparent(context: Context, function: Node, passed: list[Parameter]) -> bool:
    """Whether, used as a decorator or called to make one, it leaves a function's parameters as they were."""
    first = passed[0].name if passed else ""
    body = function.named_children[-1]
    returned_type = child(function, "return_type")
    if returned_type is not None:
        written = context.source[function.start_byte : returned_type.end_byte]
        if _TYPED_TO_KEEP.search(b"".join(written.split()).decode(errors="replace")):
            return True
    may_be = context.source.endswith(b"return " + first.encode(), 0, body.end_byte) or context.spells(body, b"def ")
    return may_be and _hands_back(context, body, first)


def _hands_back(context: Context, body: Node, decorated: str) -> bool:
    """Whether it returns the function that it is given, a plain wrapper of that, or a decorator that does."""
    statements = body.named_children
    returned = _RETURNED.fullmatch(context.text(statements[-1])) if statements else None
    if returned is None or re.search(rf"\b{re.escape(returned[1])} = ", context.text(body)):
        return False
    if returned[1] == decorated:
        return context.text(body).count("return ") == 1
    for statement in statements:
        inner = child(statement, "definition") or statement
        if inner.type == "function_definition" and context.text(child(inner, "name")) == returned[1]:
            parameters = [_without_type(context, parameter) for parameter in field_parts(inner, "parameters")]
            if len(parameters) == 1 and parameters[0].isidentifier():
                return _hands_back(context, inner.named_children[-1], parameters[0])
            return _passes_all_on(context.text(inner.named_children[-1]), decorated, parameters)
    return False


def _without_type(context: Context, parameter: Node) -> str:
    return context.text(first_part(parameter) if parameter.type == "typed_parameter" else parameter)


def _passes_all_on(body: str, decorated: str, parameters: list[str]) -> bool:
    starred = "|".join(re.escape(parameter.lstrip("*")) for parameter in parameters if parameter.startswith("*"))
    if not starred or re.search(rf"\b({starred})(\[.*\])?( \+?= |\.(pop|setdefault|update)\b)|\bdel ", body):
        return False
    calls = re.findall(rf"(?<![\w.]){re.escape(decorated)}\(([^)]*)\)", body)
    return bool(calls) and all("".join(passed.split()).rstrip(",") == ",".join(parameters) for passed in calls)


def mark_answers(context: Context, getter: Node, owner: int) -> None:
    """A `__getattr__` that only compares the name with strings, and otherwise raises, answers for those alone."""
    names: list[str] = []
    answers_any = not context.spells(getter, b"raise")
    for statement in field_parts(getter, "body"):
        for clause in (statement, *statement.children_by_field_name("alternative")):
            condition = context.text(child(clause, "condition"))
            if statement.type == "if_statement" and _NAME_TEST.fullmatch(condition):
                names += re.findall(r"""["'](\w+)["']""", condition)
            else:
                answers_any |= context.spells(child(clause, "consequence") or clause, b"return")
    for name in [""] if answers_any else names:
        mark(context, ANSWERS + name, owner)
