"""Reading and binding names."""

import re
from typing import Final

import msgspec
from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import (
    ANY_SPACE,
    FILE,
    PRELUDE,
    TYPES,
    VALUES,
    Defined,
    Expr,
    First,
    Import,
    Member,
    Name,
    builtin,
    either,
)
from graphd.facts.names import words
from graphd.languages.builder import FactsBuilder, bounded
from graphd.languages.typescript.conventions import GLOBALS, NAMELESS, WHOLE, key_of
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.typescript.syntax import IMPORT_TYPE, grammar_of, mended, simplified
from graphd.languages.walker import Walker

STRING: Final = builtin("String")
NUMBER: Final = builtin("Number")
BOOLEAN: Final = builtin("Boolean")

NESTED: Final = d.LOCAL | d.EXPORT_ONLY | d.PRIVATE
"""Neither its own file nor another finds it by name: the extractor refers to it by index."""

FUNCTIONS: Final = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTIONS_AND_METHODS: Final = FUNCTIONS | {"method_definition"}
_WRAPPERS: Final = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)
_BUILT_IN: Final = words(
    b"Array ArrayBuffer ArrayLike AsyncGenerator AsyncIterable AsyncIterableIterator AsyncIterator BigInt Boolean Date"
    b" Error Function Generator Infinity Iterable IterableIterator Iterator JSON Map Math NaN NoInfer NonNullable"
    b" Number Object Omit Partial Pick Promise PromiseLike Proxy RangeError Readonly ReadonlyArray ReadonlyMap"
    b" ReadonlySet Record Reflect RegExp Required Set String Symbol TypeError Uint8Array WeakMap WeakRef WeakSet"
    b" __dirname __filename clearTimeout console document parseFloat parseInt process setTimeout structuredClone"
)
_UNTYPED: Final = frozenset({"arguments", "globalThis", "global", "window", "self"})
_ESCAPE: Final = re.compile(r"\\(u\{[\da-fA-F]{1,5}\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)", re.DOTALL)
_ESCAPED: Final = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}

_MAX_INLINE_BYTES: Final = 700
_encode = msgspec.msgpack.Encoder().encode

Narrowed = dict[Binding | bytes, Expr]
"""Locals, and paths such as `this.x`, with what a test has shown them to hold."""


def first_part(node: Node) -> Node | None:
    child = node.named_child(0) if node.named_child_count else None
    while child is not None and child.type == "comment":
        child = child.next_named_sibling
    return child


def unwrapped(node: Node) -> Node:
    """An expression without the brackets and assertions around it."""
    while node.type in _WRAPPERS and (inner := first_part(node)) is not None:
        node = inner
    return node


def required(specifier: str) -> Expr:
    return First((Member(Import(specifier), WHOLE), Import(specifier)))


def default_of(specifier: str) -> Expr:
    module = Import(specifier)
    return First((Member(module, "default"), Member(module, WHOLE), module))


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1].strip("ux{}"), 16)) if len(match[1]) > 1 else _ESCAPED.get(match[1], match[1])


class Names(Walker[Scope]):
    def __init__(self, source: bytes, dialect: str) -> None:
        parsed = source if dialect == "js" else simplified(source)
        super().__init__(grammar_of(dialect), parsed)
        self.root = mended(self.root, parsed, dialect)
        self.source, self.facts = source, FactsBuilder(source)
        self.dialect = dialect
        self.is_javascript = dialect in ("js", "annotated")
        self.is_commonjs = False
        self.module = Scope(None)
        self.narrowed: Narrowed = {}
        self.notes: dict[str, list[str]] = {}
        self.read_early: list[Binding] = []
        self._expected: tuple[int, Expr] = (0, None)

    def string(self, node: Node) -> str:
        """What a string literal says."""
        text = self.text(node)[1:-1]
        if "\\" in text:
            text = _ESCAPE.sub(_unescaped, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text

    def key(self, node: Node) -> str:
        """A property's name. It is empty if it is computed, unless from a well-known symbol."""
        kind = node.type
        if kind == "computed_property_name":
            text = self.text(node)
            return text if text.startswith("[Symbol.") and text[8:-1].isalpha() else ""
        return self.string(node) if kind == "string" else self.text(node)

    def member_key(self, node: Node, scope: Scope) -> str:
        """As `key`, for a member of a class or a type, which a constant may also name: `[secret]`."""
        name = self.key(node)
        if not name:
            self.visit(node, scope)
        return name or self.constant_key(first_part(node), scope)

    def constant_key(self, node: Node | None, scope: Scope) -> str:
        binding = scope.find(self.text(node)) if node is not None and node.type == "identifier" else None
        return f"[{binding.spelling}]" if binding is not None and binding.definition else ""

    def expect(self, node: Node | None, scope: Scope, expected: Expr) -> Expr:
        """Visit an expression whose type its place foretells, which is what types a callback's parameters."""
        if node is not None and expected is not None:
            self._expected = (node.id, expected)
        return self.visit(node, scope)

    def expected_of(self, node: Node) -> Expr:
        return self._expected[1] if self._expected[0] == node.id else None

    def kept(self, value: Expr) -> Expr:
        """A value that is about to be repeated. A large one is put in a field, since chains double at each link."""
        if value is None or isinstance(value, (Name, Defined)) or len(_encode(value)) <= _MAX_INLINE_BYTES:
            return value
        return Defined(self.facts.define("", "field", FILE, d.UNREACHABLE, bounded(value)))

    def on_identifier(
        self, node: Node, scope: Scope, kind: d.UseKind = "references", arguments: int = -1, alias: str = ""
    ) -> Expr:
        name = self.texts[self.source[node.start_byte : node.end_byte]]
        binding = scope.find(name)
        if binding is None:
            return self._global(name, VALUES, node, scope, kind, arguments, alias)
        if binding.spelling and (kind != "references" or not binding.is_copy):
            self.facts.use(binding.spelling, binding.value, kind, scope.source, node, arguments, alias)
            if binding.original is not None and kind == "calls":
                self.facts.use(binding.original.name, binding.original, kind, scope.source, node, arguments)
            elif binding.specifier and not self.source.startswith((b".", b"(", b"?."), node.end_byte):
                self.hand_on(binding.specifier, node, scope)
        if binding in self.narrowed:
            return self.narrowed[binding]
        if not (binding.is_set or binding.field):
            binding.field = self.facts.define("", "field", FILE, d.UNREACHABLE)
            binding.value = Defined(binding.field)
            self.read_early.append(binding)
        return binding.value

    on_shorthand_property_identifier = on_identifier

    def hand_on(self, specifier: str, node: Node, scope: Scope) -> None:
        """A whole module is used as a value, through which any of its exports may be reached."""
        self.facts.use(key_of(specifier), Import(specifier), "imports", scope.source, node, alias=d.UNNAMED)

    def type_named(self, node: Node, scope: Scope, kind: d.UseKind = "references") -> Expr:
        """The class, interface, alias or namespace that a name in a type stands for."""
        if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
            base, last = node.named_children[0], node.named_children[-1]
            if base.end_byte - base.start_byte > _MAX_INLINE_BYTES:
                return None
            name = self.text(last)
            holder = self.type_named(base, scope) if base.type.endswith("identifier") else self.visit(base, scope)
            target = Member(holder, name, TYPES)
            self.facts.use(name, target, kind, scope.source, last)
            return target
        name = self.text(node)
        binding = scope.find_type(name)
        if binding is None:
            return self._global(name, TYPES, node, scope, kind, -1, "")
        if binding.spelling:
            self.facts.use(binding.spelling, binding.value, kind, scope.source, node)
        return binding.value

    def _global(
        self, name: str, space: int, node: Node, scope: Scope, kind: d.UseKind, arguments: int, alias: str
    ) -> Expr:
        if name in _BUILT_IN or self.dialect == "library":
            return Name(name, PRELUDE, space)
        if name in _UNTYPED:
            return None
        if name[-1:] == ")" and (match := IMPORT_TYPE.match(f"typeof {name}".encode(), len("typeof "))):
            module = required(match[1].decode())
            self.facts.use(key_of(match[1].decode()), module, "imports", scope.source, node)
            return module
        target = First((Member(Import(GLOBALS), name, space), Name(name, FILE, space)))
        self.facts.use(name, target, kind, scope.source, node, arguments, alias)
        return target

    def member(
        self,
        base: Expr,
        node: Node,
        scope: Scope,
        kind: d.UseKind = "references",
        arguments: int = -1,
        alias: str = "",
        name: str = "",
    ) -> Expr:
        """Read the property that `node` names."""
        name = name or self.key(node)
        if not name:
            self.visit(node, scope)
            return None
        target = Member(base, name, VALUES)
        if not (isinstance(base, Name) and base.scope == PRELUDE):
            self.facts.use(NAMELESS if name == "default" else name, target, kind, scope.source, node, arguments, alias)
        return None if base is None else target

    def declare(self, name: str, kind: d.Kind, scope: Scope, flags: int = 0, exported: bool = False) -> int:
        """Add a definition to a scope, and bind its name in the name spaces that it is in."""
        if not scope.is_top:
            flags |= NESTED
        elif not (exported or scope.is_ambient):
            flags |= d.LOCAL
        index = self.facts.define(name, kind, scope.definition, flags)
        for space, table in ((VALUES, scope.names), (TYPES, scope.types)):
            if not flags & space:
                table[name] = Binding(Name(name, scope.definition, space) if scope.is_top else Defined(index), name)
                table[name].definition = index
        return index

    def define_export(self, name: str, value: Expr, scope: Scope) -> None:
        flags = d.EXPORT_ONLY | (d.NO_WILDCARD if name in ("default", WHOLE) else 0)
        self.facts.define(name, "alias", scope.definition, flags, in_any_space(value))

    def note(self, key: str, name: str) -> None:
        self.notes.setdefault(key, []).append(name)

    def settle_early_reads(self) -> None:
        for binding in self.read_early:
            value = either(*binding.assigned) if binding.assigned else None
            self.facts.definitions[binding.field].detail.value = bounded(value)


def in_any_space(value: Expr) -> Expr:
    """An export carries a name's type along with its value."""
    return msgspec.structs.replace(value, space=ANY_SPACE) if isinstance(value, (Name, Member)) else value
