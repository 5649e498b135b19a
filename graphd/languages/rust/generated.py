"""Names that a macro may define, or add members to. They are recorded as uses that lead to nothing."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING
from graphd.languages.kit import Usage
from graphd.languages.rust.state import Context, Scope

_PROBE: Final = Usage("references", "probe")
_DECLARED: Final = re.compile(
    rb"\b(?:const|enum|fn|for|impl(?:<[^{;]{0,500}?>)?|mod|static|struct|trait|type)\s+"
    rb"(?:\$?\w+::)*+(?!fn\b)([A-Za-z_]\w*+)(?! in\b)"
)
_LISTED: Final = re.compile(rb"(?<![\w.$'])(?<!::)([A-Za-z_]\w*+)(?!\s*+(?:\.|::))")
_NOT_NAMES: Final = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|//[^\n]*+', re.DOTALL)
_MAX_LISTED: Final = 100


def may_generate(context: Context, name: str, node: Node, scope: Scope) -> None:
    context.use(name, NOTHING, scope, node, _PROBE)


def record_template(context: Context, name_node: Node, definition: Node, scope: Scope) -> None:
    """The items that the rules of a `macro_rules!` spell out."""
    for name in _names(context, _DECLARED, definition):
        may_generate(context, name, name_node, scope)


def record_invocation(context: Context, invocation: Node, scope: Scope) -> None:
    """A macro where an item may stand, and any name that it is given."""
    for name in islice(_names(context, _LISTED, invocation), _MAX_LISTED):
        may_generate(context, name, invocation, scope)


def _names(context: Context, pattern: re.Pattern[bytes], node: Node) -> Iterator[str]:
    code = _NOT_NAMES.sub(b" ", context.bytes_of(node))
    return (context.texts[name] for name in dict.fromkeys(pattern.findall(code)))
