"""Literals. The words of strings, symbols and keys are mentions."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, Likely, builtin, either
from graphd.languages import kit
from graphd.languages.ruby.state import Context, Scope
from graphd.languages.ruby.variables import read_word

STRING: Final = builtin("String")
_SYMBOL: Final = builtin("Symbol")
_HASH: Final = builtin("Hash")
_ARRAY: Final = builtin("Array")
_MAX_GUESSED_ITEMS: Final = 4

reads = kit.Table()
reads.constants(
    {
        "nil true false comment heredoc_end escape_sequence": NOTHING,
        "integer float rational complex": builtin("Numeric"),
        "heredoc_beginning character": STRING,
    }
)


@reads("string_content", "heredoc_content", "simple_symbol", "hash_key_symbol")
def _text(context: Context, node: Node, scope: Scope) -> Expr:
    start, end = node.byte_range
    context.mentions.append((start + (context.source[start : start + 1] == b":"), end))
    return _SYMBOL


@reads(
    "string", "chained_string", "subshell", "delimited_symbol", "regex", "hash", "range", "string_array", "symbol_array"
)
def _composite(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return _VALUES.get(node.type, STRING)


_VALUES: Final = {
    "delimited_symbol": _SYMBOL,
    "regex": builtin("Regexp"),
    "hash": _HASH,
    **dict.fromkeys(("range", "string_array", "symbol_array"), _ARRAY),
}


@reads("array", "right_assignment_list")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    """Anything may be added to it later, so its items are only a guess."""
    items = [item for item in context.visit_parts(node, scope) if item is not None and item is not STRING]
    guess = kit.bounded(either(*items[:_MAX_GUESSED_ITEMS])) if items and len(items) <= _MAX_GUESSED_ITEMS else None
    return _ARRAY if guess is None else builtin("Array", Likely(guess))


@reads("pair")
def _pair(context: Context, node: Node, scope: Scope) -> Expr:
    """It evaluates to its value."""
    key, value = kit.child(node, "key"), kit.child(node, "value")
    context.visit(key, scope)
    if value is None and key is not None and key.type == "hash_key_symbol":  # `price:` is short for `price: price`
        return read_word(context, key, scope)
    return context.visit(value, scope)
