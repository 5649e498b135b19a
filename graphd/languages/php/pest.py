"""Pest's tests and hooks, which are closures. Each is a symbol, named by its title."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, PRIVATE, TEST, UNREACHABLE
from graphd.languages import kit
from graphd.languages.php.state import Context, Scope

FUNCTIONS: Final = {
    **dict.fromkeys(("test", "it", "arch"), TEST),
    **dict.fromkeys(("beforeEach", "afterEach", "beforeAll", "afterAll"), FIXTURE),
    "describe": ENTRY,
}


def read_block(context: Context, call: Node, function: str, scope: Scope) -> bool:
    """Whether the call is one. What is chained to it, such as a dataset, is part of it."""
    flags, whole = FUNCTIONS[function], context.state.statement
    arguments = [value for argument in kit.field_parts(call, "arguments") if (value := kit.first_part(argument))]
    if not arguments or whole is None or whole.start_byte != call.start_byte:
        return False
    if flags == FIXTURE:
        name = function if arguments[0].type.endswith("_function") else ""
    else:
        has_code = whole != call or arguments[-1].type.endswith("_function")
        is_titled = has_code and arguments[0].type in ("string", "encapsed_string")
        name = " ".join(context.text(arguments[0])[1:-1].replace("\\'", "'").split()) if is_titled else ""
    if not name:
        return False
    index = context.facts.define(name, "function", scope.parent, flags | UNREACHABLE | PRIVATE)
    context.facts.place(index, whole, arguments[0])
    # Until the statement ends, so that the rest of the chain is read as part of the test.
    scope.holder = scope.parent = index
    for argument in arguments:
        context.visit(argument, scope)
    return True
