"""Declared types, and those in docblocks, as PHPStan and Psalm write them."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    NOTHING,
    ClassOf,
    Expr,
    InstanceOf,
    Lambda,
    RecordOf,
    This,
    builtin,
    either,
)
from graphd.facts.names import words
from graphd.languages import kit
from graphd.languages.php.names import PROBE, class_named
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.vocabulary import array_of

ANY_ARRAY: Final = array_of(None)
_SCALARS: Final = words(b"null void never false true bool boolean int integer float double string resource scalar")
_ARRAYS: Final = frozenset({"array", "iterable", "list", "non-empty-array", "non-empty-list"})
_ANYTHING: Final = words(b"mixed object callable numeric")
_KEYED: Final = words(b"Traversable Iterator IteratorAggregate Generator Collection ArrayCollection ArrayIterator")
"""Given one type argument, they take it for their values."""
_TOKEN: Final = re.compile(
    r"""(?:\s|(?<=\s)\*(?=\s))*+(\$?[\w\\][\w\\-]*|'[^'\n]*'|"[^"\n]*"|\.\.\.|::[\w*]*|\[\]|\S)"""
)
_MAX_TOKENS: Final = 300
_MAX_NESTING: Final = 12

reads = kit.Table()
reads.wrappers("optional_type")
reads.constants({"bottom_type": NOTHING})


@reads("named_type")
def _named(context: Context, node: Node, scope: Scope) -> Expr:
    written = context.text(node)
    if (word := written.lower()) in _SCALARS or word in _ANYTHING:
        return NOTHING if word in _SCALARS else None
    return instance_of(class_named(context, written, scope, kit.first_part(node) or node, kit.READ))


@reads("primitive_type")
def _primitive(context: Context, node: Node, scope: Scope) -> Expr:
    word = context.text(node).lower()
    return NOTHING if word in _SCALARS else ANY_ARRAY if word in _ARRAYS else None


@reads("union_type", "intersection_type", "disjunctive_normal_form_type")
def _several(context: Context, node: Node, scope: Scope) -> Expr:
    return either(*context.visit_parts(node, scope))


def instance_of(named: Expr, *arguments: Expr) -> Expr:
    if isinstance(named, ClassOf) and isinstance(named.instance, This):
        return named.instance
    return None if named is None else InstanceOf(named, arguments)


class WrittenType:
    """Reads one type from a docblock, and records the classes that it names."""

    def __init__(self, context: Context, scope: Scope, comment: Node, text: str, start: int, end: int) -> None:
        self._context, self._scope, self._comment = context, scope, comment
        self._text, self._start, self._end = text, start, end
        self._at, self._left, self._token, self._token_at = start, _MAX_TOKENS, "", start
        self.next()

    def next(self) -> str:
        """The present token, which is then passed over. Past the end it is empty."""
        token = self._token
        self._left -= 1
        match = _TOKEN.match(self._text, self._at, self._end) if self._left > 0 else None
        self._token, self._token_at, self._at = (match[1], *match.span(1)) if match else ("", self._end, self._end)
        return token

    def variable(self) -> str:
        """The name that follows the type, if one does."""
        while self._token in ("&", "..."):
            self.next()
        return self._token[1:] if self._token.startswith("$") else ""

    def read(self, depth: int = 0) -> Expr:
        options = [self._single(depth)]
        while self._token in ("|", "&"):
            self.next()
            if self._token == "..." or (self._token.startswith("$") and self._token != "$this"):
                break  # the `&` marked a reference
            options.append(self._single(depth))
        return either(*options)

    def _take(self, token: str) -> bool:
        return self._token == token and bool(self.next())

    def _opens(self, bracket: str) -> bool:
        """After a space, a bracket starts the description."""
        return self._token == bracket and not self._text[self._token_at - 1].isspace() and bool(self.next())

    def _single(self, depth: int) -> Expr:
        self._take("?")
        if depth > _MAX_NESTING or (self._token.startswith("$") and self._token != "$this" and not depth):
            return None
        value = self._bracketed(depth) if self._take("(") else self._named(depth)
        while self._take("[]"):
            value = array_of(value)
        return value

    def _bracketed(self, depth: int) -> Expr:
        value = self.read(depth + 1)
        if self._take("is"):  # a conditional type
            self._take("not")
            self.read(depth + 1)
            value = either(*[self.read(depth + 1) for mark in "?:" if self._take(mark)])
        self._take(")")
        return value

    def _listed(self, closing: str, depth: int) -> dict[str, Expr]:
        """By key or, without one, by position."""
        found: dict[str, Expr] = {}
        while self._token and not self._take(closing):
            key = str(len(found))
            if (
                closing == "}"
                and self._text.startswith((":", "?:"), self._at)
                and not self._text.startswith("::", self._at)
            ):
                key = self.next().strip("'\"")
                self._take("?")
                self.next()
            self._take("covariant")
            found[key] = self.read(depth + 1)
            while self._token not in ("", ",", closing):
                self.next()
            self._take(",")
        return found

    def _named(self, depth: int) -> Expr:
        at, written = self._token_at, self.next()
        word = written.lower()
        arguments = list(self._listed(">", depth).values()) if self._opens("<") else []
        if self._opens("{"):
            shape = self._listed("}", depth)
            return RecordOf(tuple(shape), tuple(shape.values())) if word in _ARRAYS else None
        if self._opens("("):
            parameters = tuple(self._listed(")", depth).values())
            return Lambda(parameters, self._single(depth + 1) if self._take(":") else None)
        if word in _ARRAYS:
            return array_of(arguments[-1] if arguments else None)
        if word == "class-string":
            return ClassOf(arguments[0]) if arguments else None
        if word in _SCALARS or word.endswith(("-string", "-int", "-key")) or word[:1] in "'\"0123456789":
            return NOTHING
        if (parameter := self._scope.find_type(written)) is not None:
            return parameter
        if word == "$this":
            written = "static"
        elif word in _ANYTHING or not written.replace("\\", "").isidentifier():
            return None
        named = class_named(self._context, written, self._scope, self._comment, None)
        if not written.islower():
            self._record(written, named, at)
        if self._token.startswith("::"):
            self.next()
            return None
        if len(arguments) == 1 and written.rpartition("\\")[2] in _KEYED:
            arguments.insert(0, None)
        return builtin("Closure") if word == "\\closure" else instance_of(named, *arguments)

    def _record(self, written: str, named: Expr, at: int) -> None:
        name = written.rpartition("\\")[2]
        use_in_comment(
            self._context, name, named, self._scope, self._comment, self._text, at + len(written) - len(name)
        )


def use_in_comment(context: Context, name: str, target: Expr, scope: Scope, comment: Node, text: str, at: int) -> None:
    """The name starts at the offset `at` of the comment's `text`."""
    (row, column), line_start = comment.start_point, text.rfind("\n", 0, at) + 1
    column = len(text[line_start:at].encode()) + (0 if line_start else column)
    context.facts.uses.add_at(name, target, scope, (row + text.count("\n", 0, at), column), PROBE)
