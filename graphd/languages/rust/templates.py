"""`macro_rules!`: a macro is a function, whose body is what its rules expand to."""

import re
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import astuple
from tree_sitter import Node

from graphd.facts.definitions import ONLY_A_VALUE, PRIVATE, UNREACHABLE, Parameter
from graphd.facts.expressions import FILE, Call, Defined, Expr, First, InstanceOf, Member, either
from graphd.languages.kit import Table, bounded, child
from graphd.languages.rust.attributes import attributes_of
from graphd.languages.rust.generated import record_template
from graphd.languages.rust.paths import name_of
from graphd.languages.rust.state import (
    TERMS,
    Binding,
    Context,
    Expansion,
    Scope,
    Template,
    item_scope,
    note,
    scopes_around,
    with_frame,
)
from graphd.languages.rust.tokens import GROUPS, overwrite, read_group
from graphd.languages.rust.values import standard

_FIRST_EXPRESSION: Final = re.compile(r".\s*(\$\w+)\s*:\s*(?:expr|ident)\s*(?:[,)}\]]|\$\(,)")
"""The start of a rule whose first argument is an expression."""
_NAMED_BY_A_METAVARIABLE: Final = re.compile(rb"\b(?:enum|struct|trait)\s+\$|\$(?=\w+\s*=>)")
"""The grammar rejects a `$` in a type's own name, and as a pattern."""

reads = Table()


@reads("macro_definition")
def _definition(context: Context, node: Node, scope: Scope) -> None:
    name_node, facts, items = child(node, "name"), context.facts, scope.frame.items
    if name_node is None or scope.frame.is_template:
        context.postpone(_read_rules, context, node, _template_scope(scope, scope.holder), None)
        return
    name, attributes = name_of(context, name_node), attributes_of(context, node)
    is_exported = "macro_export" in attributes.names
    index = facts.define(name, "function", scope.parent, ONLY_A_VALUE | (0 if is_exported else PRIVATE))
    facts.place(index, node, name_node, first=attributes.first)
    items.macros[name] = index
    record_template(context, name_node, node, item_scope(scope, index))
    if items.is_module:
        note(context, "macros", (name, is_exported))
        if scope.parent != FILE:  # It can outlive its inline module, and is then sought at the top of the file.
            facts.define(name, "alias", FILE, ONLY_A_VALUE, Defined(index))
    context.state.templates[index] = Template(node, _template_scope(scope, index))
    context.postpone(_complete, context, index)


def _template_scope(scope: Scope, holder: int) -> Scope:
    """A macro sees the locals that are bound so far, although its rules are read later."""
    inner = item_scope(scope, holder)
    inner.body = scope.body
    for around in scopes_around(scope):
        inner.names = around.names | inner.names
    return inner


def result_of(context: Context, macro: Expr, argument: Expr) -> Expr:
    """What a macro gives for its first argument."""
    if not isinstance(macro, Defined):
        # A foreign macro may give anything, as a foreign function does when an argument is unknown.
        return None if macro is None else bounded(Call(macro, (argument, None)))
    _complete(context, macro.index)
    expansion = context.state.expansions.get(macro.index)  # A macro that calls itself has none yet.
    return None if expansion is None else bounded(_replaced(expansion.value, expansion.placeholder, argument))


def _replaced(part: Any, old: Expr, new: Expr) -> Any:
    if part == old:
        return new
    if isinstance(part, tuple):
        return tuple([_replaced(item, old, new) for item in part])
    return type(part)(*_replaced(astuple(part), old, new)) if isinstance(part, Struct) else part


def _complete(context: Context, index: int) -> None:
    if (template := context.state.templates.pop(index, None)) is None:
        return
    argument = InstanceOf(Defined(context.facts.define("T", "type_parameter", index, UNREACHABLE)))
    value = _read_rules(context, template.node, template.scope, argument)
    context.state.expansions[index] = Expansion(value, argument)
    # Other files see a signature, which can only say that it gives the argument, or what `?` takes out of it.
    unwraps = value == Member(argument, "__output", TERMS)
    detail = context.facts[index].detail
    detail.value = argument if unwraps else value
    detail.parameters = (Parameter("", standard("Try", argument) if unwraps else argument, passing="rest"),)


def _read_rules(context: Context, node: Node, scope: Scope, argument: Expr) -> Expr:
    unwrapped = None if argument is None else Member(argument, "__output", TERMS)
    values = []
    for rule in node.named_children:
        pattern, body = context.text(child(rule, "left")), child(rule, "right")
        if not pattern or body is None:
            continue
        inner = with_frame(scope, is_template=True)
        if found := _FIRST_EXPRESSION.match(pattern):
            inner.names[found[1]] = Binding(argument)
        _blank_out_repetitions(context, body)
        for named in _NAMED_BY_A_METAVARIABLE.finditer(context.source, body.start_byte, body.end_byte):
            overwrite(context, named.end() - 1, named.end(), b"_")
        value = read_group(context, body, inner)
        if not pattern[1:].lstrip().startswith("@"):  # By convention, such a rule is only for the others to use.
            is_a_try = isinstance(value, First) and unwrapped in value.options
            values.append(unwrapped if is_a_try else value)
    return bounded(either(*values)) if values else None


def _blank_out_repetitions(context: Context, body: Node) -> None:
    """Leave of each `$( ... ),*` only what it repeats, so that the rule parses as code."""
    waiting = [body]
    while waiting:
        group = waiting.pop()
        waiting += [part for part in group.named_children if part.type in GROUPS]
        tokens = group.children if group.type == "token_repetition" else []
        closing = next((token for token in reversed(tokens) if token.type == ")"), None)
        if closing is not None and len(tokens) > 2:
            for start, end in ((group.start_byte, tokens[1].end_byte), (closing.start_byte, group.end_byte)):
                overwrite(context, start, end, re.sub(rb"\S", b" ", context.source[start:end]))
