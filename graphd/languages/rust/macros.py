"""Macros. None is expanded: arguments and bodies are parsed again where they stand, or else read token by token."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node, Parser, Range

from graphd.facts.expressions import Call, Defined, Expr, InstanceOf, Member, Name, RecordOf
from graphd.facts.names import words
from graphd.languages.builder import bounded
from graphd.languages.nodes import has_token
from graphd.languages.rust.calls import Calls
from graphd.languages.rust.expressions import or_its_type
from graphd.languages.rust.paths import GRAMMAR, PRIMITIVES, UNIT, first, member, specifier, standard
from graphd.languages.rust.scope import FIELDS, MACROS, TERMS, Scope
from graphd.languages.walker import parts

MAX_MACRO_DEPTH: Final = 12
"""Each level of macros inside macros parses its text again. Deeper ones are read token by token."""

_ENDING: Final = b"=>1};"
"""Stands after the file's text. Its tail ends a statement, and all of it ends a `match`."""
_STANDARD: Final = words(
    b"assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env"
    b" eprint eprintln file format format_args include include_bytes include_str line matches module_path option_env"
    b" panic print println stringify thread_local todo try unimplemented unreachable vec write writeln"
)
_NOT_CODE: Final = frozenset({"cfg", "stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned"})
_RESULTS: Final[dict[str, Expr]] = {
    "format": standard("String"),
    **dict.fromkeys(("write", "writeln"), standard("Result", UNIT)),
    **dict.fromkeys(("matches", "cfg"), PRIMITIVES["bool"]),
    **dict.fromkeys(("concat", "env", "include_str", "stringify"), PRIMITIVES["str"]),
}
_CAPTURED_CONSTANT: Final = re.compile(rb"\{(?<!\{\{)([A-Z][A-Z\d_]*)[:}]")
_ONLY_TEXT: Final = re.compile(rb'[({]\s*(?:"(?:[^"\\]++|\\.)*+"[\s,]*)?[)}]', re.DOTALL)
_PATH_TOKENS: Final = frozenset({"identifier", "self", "super", "crate", "metavariable", "primitive_type", "default"})
GROUPS: Final = frozenset({"token_tree", "token_repetition"})
_DECLARING_TOKENS: Final = frozenset({"fn", "struct", "enum", "let", "mod", "const", "static", "type", "trait", "'"})


class Macros(Calls):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(source, is_library)
        self._parser = Parser(GRAMMAR)
        self._copy = bytearray(source + _ENDING)
        """What is parsed again. Edits to it move nothing, so that names are still read from the source."""

    def parse_again(self, start: Node, end: Node, ending: int = 0) -> Node:
        """The text from one token to another, followed by the last `ending` bytes of _ENDING."""
        ranges = [Range(start.start_point, end.end_point, start.start_byte, end.end_byte)]
        if ending:
            ranges.append(Range(end.end_point, end.end_point, len(self._copy) - ending, len(self._copy)))
        self._parser.included_ranges = ranges
        return self._parser.parse(self._copy).root_node

    def overwrite(self, token: Node, text: bytes = b"") -> None:
        self._copy[token.start_byte : token.end_byte] = text.ljust(token.end_byte - token.start_byte)

    def macro_call(self, node: Node, scope: Scope) -> tuple[str, Expr, Node | None]:
        """Record the use of a macro, and return its name, what that leads to, and its arguments."""
        path = node.child_by_field_name("macro")
        name, last = self.last_name(path), next(reversed(node.children), None)
        group = last if last is not None and last.type == "token_tree" else None
        if name is None:
            return "", None, group
        return self.name(name), self._use_macro(name, self.path(path, scope, MACROS), scope), group

    def _use_macro(self, node: Node, path: Expr, scope: Scope) -> Expr:
        name = self.name(node)
        is_imported = not isinstance(path, Name) or scope.items.declares(name)
        if isinstance(path, Name) and (index := scope.items.macro(name)) is not None:
            macro: Expr = Defined(index)
        elif name in _STANDARD and not is_imported:
            return None
        else:
            anywhere = Member(specifier("macro", name), name, MACROS)
            macro = first(path, anywhere) if is_imported else first(anywhere, path)
        self.record(name, macro, "calls", scope, node)
        return macro

    def on_macro_invocation(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        name, macro, group = self.macro_call(node, scope)
        if group is None or name in _NOT_CODE:
            return _RESULTS.get(name)
        self._captured_constants(group, scope)
        if name.endswith("matches") and self._as_a_match(node, group, scope):
            return _RESULTS.get(name)
        value = self.arguments_of(group, scope, hint if name == "vec" else None)
        if name == "vec":
            return standard("Vec", *(value.arguments if isinstance(value, InstanceOf) else (None,)))
        if name in ("try", "ready"):
            return member(value, "__output")
        if name in ("dbg", "pin"):
            return value
        if isinstance(value, RecordOf) and value.values and has_token(group, ","):
            value = value.values[0]
        return _RESULTS.get(name) or self.result_of(macro, value)

    def result_of(self, macro: Expr, argument: Expr) -> Expr:
        """What a macro gives for its first argument."""
        raise NotImplementedError

    def _captured_constants(self, group: Node, scope: Scope) -> None:
        if _CAPTURED_CONSTANT.search(self.source, group.start_byte, group.end_byte):
            for literal in (each for each in group.named_children if each.type.endswith("string_literal")):
                for found in _CAPTURED_CONSTANT.findall(self.source, literal.start_byte, literal.end_byte):
                    name = found.decode()
                    self.record(name, self.lone_name(name, scope, TERMS), "references", scope, literal)

    def arguments_of(self, group: Node, scope: Scope, hint: Expr = None) -> Expr:
        """Walk bracketed tokens as the tuple, array or block that they most often are."""
        if _ONLY_TEXT.fullmatch(self.source, group.start_byte, group.end_byte):
            return None
        inner = replace(scope, macro_depth=scope.macro_depth + 1)
        if scope.macro_depth < MAX_MACRO_DEPTH:
            root = self.parse_again(group, group, 1)
            if not root.has_error and (statements := parts(root)) and (expression := parts(statements[0])):
                return self.expecting(expression[0], inner, hint)
        self._piece_by_piece(group.children[1:-1], inner)
        return None

    def _as_a_match(self, node: Node, group: Node, scope: Scope) -> bool:
        """Parse `matches!(subject, pattern)` as `match subject { pattern => 1 }`."""
        name, tokens = self.last_name(node.child_by_field_name("macro")), group.children
        commas = [each for each in tokens if each.type == ","]
        if name is None or not commas or scope.macro_depth >= MAX_MACRO_DEPTH:
            return False
        before = self._copy[name.start_byte : group.end_byte]
        self._copy[name.start_byte : tokens[0].end_byte] = b"match".ljust(tokens[0].end_byte - name.start_byte)
        self.overwrite(commas[0], b"{")
        last = tokens[tokens.index(commas[1]) - 1] if commas[1:] else tokens[-2]
        root = self.parse_again(name, last, len(_ENDING))
        self._copy[name.start_byte : group.end_byte] = before
        if not root.has_error:
            self.visit(root, replace(scope, macro_depth=scope.macro_depth + 1))
        return not root.has_error

    def _piece_by_piece(self, tokens: Sequence[Node], scope: Scope) -> None:
        """Between the separators of a macro's own syntax there are often plain expressions."""
        piece: list[Node] = []
        for token in (*tokens, None):
            if token is not None and token.type not in (",", ";", "=>"):
                piece.append(token)
                continue
            worth_parsing = scope.macro_depth < MAX_MACRO_DEPTH and any(each.type in ("|", "||") for each in piece)
            if worth_parsing and not (root := self.parse_again(piece[0], piece[-1], 1)).has_error:
                self.visit(root, scope.nested())
            else:
                self.read_tokens(piece, scope)
            piece = []

    def on_token_tree(self, node: Node, scope: Scope) -> Expr:
        return self.arguments_of(node, scope)

    def on_token_repetition(self, node: Node, scope: Scope) -> Expr:
        self.read_tokens(node.children, scope)
        return None

    def read_tokens(self, tokens: Sequence[Node], scope: Scope) -> None:
        """Find paths, calls and chains of methods in tokens of any syntax."""
        tokens = [each for each in tokens if not each.is_extra]
        kinds = [*(each.type for each in tokens), "", ""]
        value: Expr = None
        position = 0
        while position < len(tokens):
            token, kind, previous = tokens[position], kinds[position], kinds[position - 1]
            position += 1
            if kind not in _PATH_TOKENS or previous in _DECLARING_TOKENS:
                if kind in GROUPS:
                    self.visit(token, scope)
                elif kind.endswith("_literal"):
                    value = self.visit(token, scope)
                    continue
                is_called = kind == "token_tree" and previous == "identifier" and self._opens_a_call(token)
                value = value if is_called or kind == "." else member(value, "__output") if kind == "?" else None
                continue
            segments = [token]
            while previous != "." and kinds[position] == "::" and kinds[position + 1] in _PATH_TOKENS:
                segments.append(tokens[position + 1])
                position += 2
            is_called = kinds[position] == "::" or (position < len(tokens) and self._opens_a_call(tokens[position]))
            name = self.name(segments[-1])
            if kinds[position] == "!" and kinds[position + 1] == "token_tree":
                self._use_macro(segments[-1], self.path_of(segments, scope, MACROS), scope)
                position += 2 * (name in _NOT_CODE)
                value = None
            elif previous == "." and not is_called:
                value = bounded(member(value, name, FIELDS))
            elif previous != "." and len(segments) == 1 and (name in scope.locals or not is_called):
                is_label = kinds[position] in (":", "=") and name[:1].islower()
                value = None if is_label or kind not in ("identifier", "self") else self.visit(token, scope)
                value = None if is_called else value
            else:
                is_continued = previous in (".", "::")
                value = member(value, name) if is_continued else self.path_of(segments, scope, TERMS)
                self.record(name, or_its_type(value), "calls" if is_called else "references", scope, segments[-1])
                value = bounded(Call(value)) if is_called and value is not None else value

    def _opens_a_call(self, token: Node) -> bool:
        return token.type == "token_tree" and self.source.startswith(b"(", token.start_byte)
