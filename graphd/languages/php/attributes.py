"""Attributes, and what they make of the definition that they stand on."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, OVERRIDES, TEST
from graphd.facts.expressions import CALLABLES, Member, This
from graphd.facts.names import words
from graphd.languages import kit
from graphd.languages.php.calls import literal_in, read_arguments
from graphd.languages.php.names import class_at
from graphd.languages.php.state import Context, Scope

_FLAGS: Final = {
    "Test": TEST,
    "Override": OVERRIDES,
    **dict.fromkeys(words(b"Before After BeforeClass AfterClass"), FIXTURE),
    **dict.fromkeys(words(b"ReturnTypeWillChange Deprecated Pure SensitiveParameter AllowDynamicProperties"), 0),
    **dict.fromkeys(words(b"NoDiscard DataProvider Depends Group TestWith TestDox"), 0),
}
"""Any other may hand its definition to a framework."""


def read_attributes(context: Context, declaration: Node, scope: Scope) -> int:
    """Returns the flags that they give."""
    flags = 0
    for group in kit.field_parts(declaration, "attributes"):
        for attribute in kit.parts(group):
            written, listed = kit.first_part(attribute), kit.child(attribute, "parameters")
            name = context.text(written).rpartition("\\")[2]
            class_at(context, written, scope, kit.constructing(read_arguments(context, listed, scope).usage.shape))
            flags |= _FLAGS.get(name, ENTRY)
            if name in ("DataProvider", "Depends") and (owner := scope.frame.owner) and (text := literal_in(listed)):
                method = context.text(text)
                context.use(method, Member(This(owner.index), method, CALLABLES), scope, text)
    return flags
