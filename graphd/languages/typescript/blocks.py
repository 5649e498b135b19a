"""The blocks of Jest, Vitest, Mocha and their like, which are symbols named by their titles."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import Expr
from graphd.languages.typescript.assignments import Assignments
from graphd.languages.typescript.names import FUNCTIONS
from graphd.languages.typescript.scope import Scope
from graphd.languages.walker import parts

_MODIFIERS: Final = (
    rb"(?:\s*\.(?:only|skip|todo|concurrent|sequential|serial|parallel|shuffle|fails|failing|each|for|skipIf|runIf))*"
)
_BLOCK: Final = re.compile(
    rb"(?P<root>test(?=\.(?:describe|before|after))\.)?"
    rb"(?:(?P<suite>[xf]?describe|context|suite)|(?P<test>[xf]?it|x?test|specify)"
    rb"|(?P<hook>(?:before|after)(?:Each|All)?|setup|teardown))" + _MODIFIERS + rb"\s*[(`<]"
)


class Blocks(Assignments):
    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        match = _BLOCK.match(self.source, node.start_byte)
        if match is None or not self._block(node, match, scope):
            return super().on_call_expression(node, scope)
        return None

    def _block(self, node: Node, match: re.Match[bytes], scope: Scope) -> bool:
        callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is None or listed is None or listed.type != "arguments":
            return False
        if callee.type != "call_expression" and callee.end_byte >= match.end():  # a method of the call's result
            return False
        root = "test" if match["root"] else (match["suite"] or match["test"] or match["hook"]).decode()
        binding = scope.find(root)
        if binding is not None and self.facts.definitions[binding.definition].kind not in ("alias", "variable"):
            return False
        arguments = parts(listed)
        body = next((each for each in arguments if each.type in FUNCTIONS), None)
        if match["hook"]:
            if body is None:
                return False
            name, flags = match["hook"].decode(), d.FIXTURE
        else:
            is_titled = len(arguments) > 1 and arguments[0].type in ("string", "template_string")
            if not (is_titled and (body or (match["test"] and binding is None))) and (
                body is None or body == arguments[0]
            ):
                return False
            title = self.string(arguments[0]) if is_titled else f"${{{self.text(arguments[0])}}}"
            name, flags = " ".join(title.split("\n")) or "${}", d.TEST if match["test"] else d.ENTRY
        index = self.facts.define(name, "function", scope.definition, flags | d.UNREACHABLE | d.PRIVATE)
        self.facts.place(index, node, callee)
        inner = Scope(scope, index)
        self.named(callee, inner, "calls", len(arguments))
        for each in arguments:
            if each == body:
                self.function(index, each, scope)
            else:
                self.visit(each, inner)
        return True
