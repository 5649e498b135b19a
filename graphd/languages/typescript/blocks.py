"""The blocks of Jest, Vitest, Mocha and their like, which are symbols named by their titles."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, PRIVATE, TEST, UNREACHABLE
from graphd.languages.kit import child, parts
from graphd.languages.typescript.expressions import call_usage, visit_used
from graphd.languages.typescript.functions import read_function
from graphd.languages.typescript.nodes import FUNCTIONS, string_value
from graphd.languages.typescript.state import Context, Frame, Scope

BLOCK_START: Final = re.compile(
    rb"(?:(?P<root>test(?=\.(?:describe|before|after))\.)|Deno\.(?=test))?"
    rb"(?:(?P<suite>[xf]?describe|context|suite)|(?P<test>[xf]?it|x?test|specify)"
    rb"|(?P<hook>(?:before|after)(?:Each|All)?|setup|teardown))"
    rb"(?:\s*\.(?:only|skip|todo|concurrent|sequential|serial|parallel|shuffle|fails|failing|each|for|skipIf|runIf))*"
    rb"\s*[(`<]"
)


def read_test_block(context: Context, call: Node, start: re.Match[bytes], scope: Scope) -> bool:
    """Read a call that starts as a block does, if it is one."""
    callee, listed = child(call, "function"), child(call, "arguments")
    if callee is None or listed is None or listed.type != "arguments":
        return False
    if callee.type != "call_expression" and callee.end_byte >= start.end():  # a method of the call's result
        return False
    binding = scope.find("test" if start["root"] else (start["suite"] or start["test"] or start["hook"]).decode())
    if binding is not None and context.facts[binding.definition].kind not in ("alias", "variable"):
        return False
    arguments = parts(listed)
    body = next((argument for argument in arguments if argument.type in FUNCTIONS), None)
    if start["hook"]:
        name, flags = start["hook"].decode() if body else "", FIXTURE
    else:
        may_lack_body = bool(start["test"]) and binding is None  # as in `it("adds", checkSum)`
        name, flags = _title(context, arguments, body, may_lack_body), TEST if start["test"] else ENTRY
    if not name:
        return False
    index = context.facts.define(name, "function", scope.parent, flags | UNREACHABLE | PRIVATE)
    context.facts.place(index, call, callee)
    inner = scope.inside(index)
    visit_used(context, callee, inner, call_usage(listed, arguments))
    for argument in arguments:
        if argument == body:
            read_function(context, index, argument, scope, Frame())
        else:
            context.visit(argument, inner)
    return True


def _title(context: Context, arguments: list[Node], body: Node | None, may_lack_body: bool) -> str:
    """A computed title is spelled as a placeholder. It is empty if the arguments are not a block's."""
    if len(arguments) < 2 and body is None:
        return ""
    if arguments[0].type in ("string", "template_string") and (body or may_lack_body):
        title = string_value(context, arguments[0]) or "${}"
    elif body is not None and body != arguments[0]:
        title = "${" + context.text(arguments[0]) + "}"
    else:
        return ""
    return title.replace("\n", " ")
