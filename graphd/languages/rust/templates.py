"""`macro_rules!`: a macro is a function, whose body is what its rules expand to."""

import re
from collections.abc import Mapping
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import astuple, replace
from tree_sitter import Node

from graphd.facts.definitions import PRIVATE, UNREACHABLE, Parameter
from graphd.facts.expressions import FILE, Call, Defined, Expr, First, InstanceOf, either
from graphd.languages.builder import bounded
from graphd.languages.rust.attributes import NO_ATTRIBUTES
from graphd.languages.rust.classes import Types
from graphd.languages.rust.macros import GROUPS
from graphd.languages.rust.paths import member, standard
from graphd.languages.rust.scope import Local, Scope
from graphd.languages.spaces import ONLY_A_VALUE

_FIRST_EXPRESSION: Final = re.compile(r".\s*(\$\w+)\s*:\s*(?:expr|ident)\s*(?:[,)}\]]|\$\(,)")


def _substituted(part: Any, replacements: Mapping[Expr, Expr]) -> Any:
    if isinstance(part, tuple):
        return tuple([_substituted(each, replacements) for each in part])
    if isinstance(part, InstanceOf) and part in replacements:
        return replacements[part]
    return type(part)(*_substituted(astuple(part), replacements)) if isinstance(part, Struct) else part


class Templates(Types):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(source, is_library)
        self._unread: dict[int, tuple[Node, Scope]] = {}
        self._results: dict[int, tuple[Expr, Expr]] = {}
        """What each macro gives, and what stands for its first argument in that."""

    def on_macro_definition(self, node: Node, scope: Scope) -> Expr:
        name_node = node.child_by_field_name("name")
        inner = scope.nested()
        if name_node is None or scope.is_template:
            self.postpone(self._walk_rules, node, inner, None)
            return None
        name, attributes = self.name(name_node), self.leading.pop(node.id, NO_ATTRIBUTES)
        is_exported = "macro_export" in attributes.names
        index = self.facts.define(name, "function", scope.owner, ONLY_A_VALUE | (0 if is_exported else PRIVATE))
        self.facts.place(index, node, name_node, first=attributes.first)
        inner.owner = scope.items.macros[name] = index
        if scope.items.is_module:
            self.note("macros", (name, is_exported))
            if scope.owner != FILE:  # It can outlive its inline module, and is then sought at the top of the file.
                self.facts.define(name, "alias", FILE, ONLY_A_VALUE, Defined(index))
        self._unread[index] = node, inner
        self.postpone(self._complete_macro, index)
        return None

    def result_of(self, macro: Expr, argument: Expr) -> Expr:
        if not isinstance(macro, Defined):
            # A foreign macro may give anything, as a foreign function does when an argument is unknown.
            return None if macro is None else bounded(Call(macro, (argument, None)))
        self._complete_macro(macro.index)
        value, placeholder = self._results.get(macro.index, (None, None))
        return bounded(_substituted(value, {placeholder: argument}))

    def _complete_macro(self, index: int) -> None:
        if index not in self._unread:
            return
        argument = InstanceOf(Defined(self.facts.define("T", "type_parameter", index, UNREACHABLE)))
        value = self._walk_rules(*self._unread.pop(index), argument)
        self._results[index] = value, argument
        # Other files see a signature, which can only say that it gives the argument, or what `?` takes out of it.
        unwraps = value == member(argument, "__output")
        detail = self.facts.definitions[index].detail
        detail.value = argument if unwraps else value
        detail.parameters = (Parameter("", standard("Try", argument) if unwraps else argument, passing="rest"),)

    def _walk_rules(self, node: Node, scope: Scope, argument: Expr) -> Expr:
        values = []
        for rule in node.named_children:
            pattern, body = rule.child_by_field_name("left"), rule.child_by_field_name("right")
            if pattern is None or body is None:
                continue
            inner, written = scope.nested(), self.text(pattern)
            if found := _FIRST_EXPRESSION.match(written):
                inner.locals[found[1]] = Local(argument)
            value = self._walk_template(body, inner)
            if not written[1:].lstrip().startswith("@"):  # By convention, such a rule is only for the others to use.
                is_a_try = isinstance(value, First) and member(argument, "__output") in value.options
                values.append(member(argument, "__output") if is_a_try else value)
        return bounded(either(*values)) if values else None

    def on_metavariable(self, node: Node, scope: Scope) -> Expr:
        local = scope.locals.get(self.name(node))
        return None if local is None else local.value

    def _walk_template(self, body: Node, scope: Scope) -> Expr:
        """Walk what one rule of a macro expands to, with each repetition written once."""
        waiting = [body]
        while waiting:
            node = waiting.pop()
            waiting += [each for each in node.named_children if each.type in GROUPS]
            if node.type == "token_repetition":
                self._unrepeat(node)
        return self.arguments_of(body, replace(scope, is_template=True))

    def _unrepeat(self, repetition: Node) -> None:
        tokens = repetition.children
        closing = next((each for each in reversed(tokens) if each.type == ")"), None)
        if closing is not None and len(tokens) > 2:
            for start, end in ((repetition.start_byte, tokens[1].end_byte), (closing.start_byte, repetition.end_byte)):
                self._copy[start:end] = re.sub(rb"\S", b" ", self._copy[start:end])
