"""What a docblock says of the declaration below it."""

import re
from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, ONLY_A_TYPE, PRIVATE, TEST
from graphd.facts.expressions import CALLABLES, TYPES, Defined, Expr, InstanceOf, Member, This
from graphd.languages.php.names import resolved
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.types import WrittenType, use_in_comment

_TAG: Final = re.compile(r"(?<![^\s*(={,])@(?:(phpstan|psalm)-)?([\w\\-]+)")
_TEMPLATE: Final = re.compile(r"@(?:phpstan-|psalm-)?template(?:-\w+variant)?[ \t]+(\w+)([ \t]+(?:of|as)\b)?")
_WORD: Final = re.compile(r"[ \t]+(\w+)(?![\w:\\])")
_METHOD: Final = re.compile(r"[ \t]+(?:static[ \t]+(?!\w+\())?(?:(\S[^(\n]{0,200}?)[ \t])?(\w+)\(")
_FLAGS: Final = {"test": TEST, "internal": PRIVATE} | dict.fromkeys(
    ("before", "after", "beforeClass", "afterClass"), FIXTURE
)
_BASES: Final = frozenset({"extends", "implements", "use", "template-extends", "template-implements"})
_MAX_BYTES: Final = 40_000
_MAX_GAP: Final = 120
"""The bytes of space and other comments between a docblock and its declaration."""


@dataclass(slots=True)
class Docblock:
    comment: Node | None = None
    flags: int = 0
    is_code: bool = False
    """A framework or a test runner reads it, so it is part of its declaration."""
    variables: dict[str, Expr] = field(default_factory=dict)
    """Parameters too. A `@var` with no name is under the empty one."""
    returns: Expr = None
    bases: dict[Expr, Expr] = field(default_factory=dict)
    """By class, its instance with type arguments."""
    properties: dict[str, Expr] = field(default_factory=dict)
    methods: dict[str, Expr] = field(default_factory=dict)

    @property
    def start(self) -> Node | None:
        """Where the declaration starts, if that is here."""
        return self.comment if self.is_code else None


_EMPTY: Final = Docblock()


def docblock_of(context: Context, declaration: Node, scope: Scope) -> Docblock:
    """Its type parameters become those of the scope's definition."""
    start = declaration.start_byte
    if context.source.rfind(b"*/", max(0, start - _MAX_GAP), start) < 0:  # asking for a sibling is slow
        return _EMPTY
    comment = declaration.prev_sibling
    while comment is not None and comment.type == "comment" and start - comment.end_byte <= _MAX_GAP:
        if context.source.startswith(b"/**", comment.start_byte):
            return read_docblock(context, comment, scope)
        comment = comment.prev_sibling
    return _EMPTY


def read_docblock(context: Context, comment: Node, scope: Scope) -> Docblock:
    if not context.spells(comment, b"@") or comment.end_byte - comment.start_byte > _MAX_BYTES:
        return _EMPTY
    text, found = context.bytes_of(comment).decode(errors="replace"), Docblock(comment)
    for match in _TEMPLATE.finditer(text) if "template" in text else ():
        index = context.facts.define(match[1], "type_parameter", scope.parent, ONLY_A_TYPE)
        scope.types[match[1]] = InstanceOf(Defined(index))
        if match[2]:
            context.facts[index].detail.value = WrittenType(
                context, scope, comment, text, match.end(), len(text)
            ).read()
    tags = list(_TAG.finditer(text))
    ends = [*(tag.start() for tag in tags[1:]), len(text) - 2]
    # A checker's own tag prevails over the plain one.
    for tag, end in sorted(zip(tags, ends, strict=False), key=lambda pair: bool(pair[0][1])):
        name, start = tag[2], tag.end()
        if name in ("param", "var", "return", "throws", "mixin") or name in _BASES or name.startswith("property"):
            _typed_tag(found, name, WrittenType(context, scope, comment, text, start, end))
        elif name == "method" and (method := _METHOD.match(text, start, end)):
            result = WrittenType(context, scope, comment, text, *method.span(1)).read() if method[1] else None
            found.methods[method[2]] = result
        elif name in _FLAGS:
            found.flags |= _FLAGS[name]
            found.is_code |= name != "internal"
        elif name in ("dataProvider", "depends"):
            found.is_code = True
            if (word := _WORD.match(text, start)) and (owner := scope.frame.owner):
                target = Member(This(owner.index), word[1], CALLABLES)
                use_in_comment(context, word[1], target, scope, comment, text, word.start(1))
            else:
                context.state.has_annotations = True
        elif name.lstrip("\\")[:1].isupper() and not name.isupper():  # an annotation, such as Doctrine's
            found.flags |= ENTRY
            found.is_code = context.state.has_annotations = True
            last = name.rpartition("\\")[2]
            use_in_comment(context, last, resolved(context, name, TYPES), scope, comment, text, start - len(last))
    return found


def _typed_tag(found: Docblock, tag: str, written: WrittenType) -> None:
    value = written.read()
    if value is None:
        return
    if tag == "return":
        found.returns = value
    elif tag in ("param", "var"):
        found.variables[written.variable()] = value
    elif tag.startswith("property"):
        found.properties[written.variable()] = value
    elif tag in _BASES and isinstance(value, InstanceOf):
        found.bases[value.type] = value
