"""The tokens inside a macro. They are parsed again where they stand, or else searched for paths and calls."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import Final

from tree_sitter import Node, Range

from graphd.facts.expressions import Call, Defined, Expr, Member, Name, first_known, member_of
from graphd.facts.names import words
from graphd.languages.kit import Table, bounded, calling, first_part
from graphd.languages.rust.paths import PASSED_ON, name_of, record, resolve_segments, use_field
from graphd.languages.rust.state import MACROS, TERMS, Context, Scope, declares, find_macro, with_frame
from graphd.languages.rust.values import or_its_type, specifier

MAX_MACRO_DEPTH: Final = 12
"""Each level of macros inside macros parses its text again. Deeper ones are read token by token."""
MATCH_ENDING: Final = b"=>1};"
"""Stands after the file's text in the scratch copy. All of it ends a `match`, and its last byte a statement."""
GROUPS: Final = frozenset({"token_tree", "token_repetition"})
NOT_CODE: Final = words(b"cfg parse_quote parse_quote_spanned quote quote_spanned stringify")
"""Macros whose arguments do not run where they stand."""

STANDARD_MACROS: Final = words(
    b"assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env"
    b" eprint eprintln file format format_args include_bytes include_str line matches module_path option_env"
    b" panic print println stringify thread_local todo try unimplemented unreachable vec write writeln"
)
_ONLY_TEXT: Final = re.compile(rb'[({]\s*(?:"(?:[^"\\]++|\\.)*+"[\s,]*)?[)}]', re.DOTALL)
_PATH_TOKENS: Final = words(b"crate default identifier metavariable primitive_type self super")
_DECLARING_TOKENS: Final = frozenset({"fn", "struct", "enum", "let", "mod", "const", "static", "type", "trait", "'"})
_UNCOUNTED_CALL: Final = calling(0, spreads=True)

reads = Table()


def parse_again(context: Context, first: Node, last: Node, ending: bytes = b";") -> Node:
    """Parse the scratch copy from one token to another, followed by a tail of MATCH_ENDING."""
    state, size = context.state, len(context.state.scratch)
    state.parser.included_ranges = [
        Range(first.start_point, last.end_point, first.start_byte, last.end_byte),
        Range(last.end_point, last.end_point, size - len(ending), size),
    ]
    return state.parser.parse(state.scratch).root_node


def overwrite(context: Context, start: int, end: int, text: bytes = b"") -> None:
    """Replace a span of the scratch copy, padding with spaces. Names are still read from the source."""
    context.state.scratch[start:end] = text.ljust(end - start)


def split(tokens: Sequence[Node], separators: Container[str]) -> Iterator[list[Node]]:
    runs = groupby(tokens, key=lambda token: token.type in separators)
    return (list(run) for is_separator, run in runs if not is_separator)


def use_macro(context: Context, name_node: Node, path: Expr, scope: Scope) -> Expr:
    """Record a call of the macro whose path ends in `name_node`, and return what it leads to."""
    name = name_of(context, name_node)
    is_imported = not isinstance(path, Name) or declares(scope, name)
    if isinstance(path, Name) and (index := find_macro(scope, name)) is not None:
        macro: Expr = Defined(index)
    elif name in STANDARD_MACROS and not is_imported:
        return None
    else:
        anywhere = Member(specifier("macro", name), name, MACROS)
        macro = first_known(path, anywhere) if is_imported else first_known(anywhere, path)
    record(context, name, macro, scope, name_node, _UNCOUNTED_CALL)
    return macro


@reads("token_tree")
def read_group(context: Context, group: Node, scope: Scope, expected: Expr = None) -> Expr:
    """Read bracketed tokens as the tuple, array or block that they most often are."""
    if _ONLY_TEXT.fullmatch(context.source, group.start_byte, group.end_byte):
        return None
    inner = with_frame(scope, macro_depth=scope.frame.macro_depth + 1)
    if scope.frame.macro_depth < MAX_MACRO_DEPTH:
        root = parse_again(context, group, group)
        if not root.has_error and (statement := first_part(root)) and (expression := first_part(statement)):
            return context.visit_as(expression, inner, expected)
    # Between the separators of a macro's own syntax there are often closures, whose parameters need a parser.
    for piece in split(group.children[1:-1], (",", ";", "=>")):
        is_worth_parsing = inner.frame.macro_depth < MAX_MACRO_DEPTH and any(bar.type in ("|", "||") for bar in piece)
        if is_worth_parsing and not (root := parse_again(context, piece[0], piece[-1])).has_error:
            context.visit(root, inner.block())
        else:
            read_tokens(context, piece, inner)
    return None


@reads("token_repetition")
def _repetition(context: Context, node: Node, scope: Scope) -> None:
    read_tokens(context, node.children, scope)


def read_tokens(context: Context, tokens: Sequence[Node], scope: Scope) -> None:
    """Find paths, calls and chains of methods in tokens of any syntax."""
    tokens, scope = [token for token in tokens if not token.is_extra], with_frame(scope, is_opaque=True)
    kinds = [*(token.type for token in tokens), "", ""]  # padded, for looking past either end
    chain: Expr = None  # the value that a `.` would continue
    position = 0
    while position < len(tokens):
        token, kind, previous = tokens[position], kinds[position], kinds[position - 1]
        position += 1
        if kind not in _PATH_TOKENS or previous in _DECLARING_TOKENS:
            chain = _read_other_token(context, token, previous, chain, scope)
            continue
        segments = [token]
        while previous != "." and kinds[position] == "::" and kinds[position + 1] in _PATH_TOKENS:
            segments.append(tokens[position + 1])
            position += 2
        name, following = name_of(context, segments[-1]), kinds[position]
        is_called = following == "::" or (following == "token_tree" and _opens_a_call(context, tokens[position]))
        if following == "!" and kinds[position + 1] == "token_tree":
            use_macro(context, segments[-1], resolve_segments(context, segments, scope, MACROS), scope)
            if name in NOT_CODE:
                position += 2
            chain = None
        elif previous == "." and not is_called:
            is_a_field = kind == "identifier" and name != "await"
            chain = bounded(use_field(context, chain, token, scope)) if is_a_field else None
        elif previous != "." and len(segments) == 1 and (not is_called or scope.find(name)):
            is_label = following in (":", "=") and name[:1].islower()
            is_a_value = kind in ("identifier", "self") and not is_label and not is_called
            chain = context.visit(token, scope) if is_a_value else None
        else:
            is_member = previous in (".", "::")
            target = member_of(chain, name, TERMS) if is_member else resolve_segments(context, segments, scope, TERMS)
            record(context, name, or_its_type(target), scope, segments[-1], _UNCOUNTED_CALL if is_called else PASSED_ON)
            chain = bounded(Call(target)) if is_called and target is not None else target


def _read_other_token(context: Context, token: Node, previous: str, chain: Expr, scope: Scope) -> Expr:
    """Read a token that starts no path, and return what the chain is after it."""
    kind = token.type
    if kind.endswith("_literal"):
        return context.visit(token, scope)
    if kind in GROUPS:
        context.visit(token, scope)
        return chain if previous == "identifier" and _opens_a_call(context, token) else None
    if kind == "?":
        return member_of(chain, "__output", TERMS)
    return chain if kind == "." else None


def _opens_a_call(context: Context, group: Node) -> bool:
    return context.source.startswith(b"(", group.start_byte)
