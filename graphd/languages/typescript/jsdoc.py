"""The types that JavaScript gives in documentation comments."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node, Parser

from graphd.facts import definitions as d
from graphd.facts.expressions import Defined, Expr, RecordOf, builtin
from graphd.facts.names import words
from graphd.languages.spaces import ONLY_A_TYPE
from graphd.languages.typescript.names import first_part
from graphd.languages.typescript.narrowing import Narrowing
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.typescript.syntax import grammar_of, simplified

_TAG: Final = re.compile(rb"@(param|returns?|type|typedef|property|template|extends|augments)\b[ \t]*")
TYPED_TAG: Final = re.compile(_TAG.pattern + rb"\{")
_BRACE: Final = re.compile(rb"[{}]")
_NAME: Final = re.compile(rb"[\s*]*\[?([\w$.]+(?:, *[\w$]+)*)")
_MARGIN: Final = re.compile(rb"\n\s*\*(?!/)")
_CLOSURE_SYNTAX: Final = re.compile(rb"^\s*(?:[?!]|\.\.\.)|[=?!]\s*$|\.(?=<)|(?<=[<|(,])[?!]")
_SYNONYMS: Final = {"return": "returns", "augments": "extends"}
_CARRIERS: Final = words(
    b"variable_declarator lexical_declaration variable_declaration export_statement assignment_expression"
    b" expression_statement pair public_field_definition"
)
_MAX_TYPE_BYTES: Final = 2000
_MAX_COMMENT_LINE: Final = 1000


class Tag(NamedTuple):
    kind: str
    type: bytes
    name: str
    comment: Node


Tags = list[Tag]


class Comments(Narrowing):
    def __init__(self, source: bytes, dialect: str) -> None:
        super().__init__(source, dialect)
        self.has_tags = dialect == "annotated" and TYPED_TAG.search(source) is not None
        self._parsed: dict[bytes, tuple[bytes, Node | None]] = {}

    def tags_of(self, node: Node) -> Tags:
        """The tags of the comment in front of a node, or of the statement that only carries it."""
        while self.has_tags:
            if (comment := self._documentation_before(node)) is not None:
                return self.tags_in(comment)
            parent = node.parent
            if parent is None or parent.type not in _CARRIERS:
                break
            node = parent
        return []

    def _documentation_before(self, node: Node) -> Node | None:
        """Other comments, such as a linter's, may stand between the two."""
        # Finding a sibling is slow, so the text is asked first.
        line = self.source[max(0, node.start_byte - _MAX_COMMENT_LINE) : node.start_byte].rstrip().rpartition(b"\n")[2]
        comment = node.prev_sibling if line.endswith(b"*/") or b"//" in line else None
        while comment is not None and comment.type == "comment":
            if self.source.startswith(b"/**", comment.start_byte):
                return comment
            comment = comment.prev_sibling
        return None

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        value = super().on_parenthesized_expression(node, scope)
        if not (self.has_tags and self.source.endswith((b"} */ ", b"} */"), 0, node.start_byte)):
            return value
        comment = node.prev_sibling or (node.parent and node.parent.prev_sibling)
        tags = self.tags_in(comment) if comment is not None and comment.type == "comment" else []
        return self.commented_type(tags, "type", scope) if tags else value

    def tags_in(self, comment: Node) -> Tags:
        text = self.source[comment.start_byte : comment.end_byte]
        tags = []
        for match in _TAG.finditer(text) if text.startswith(b"/**") else ():
            end = _end_of_type(text, match.end())
            name, kind = _NAME.match(text, end), match[1].decode()
            type_ = _MARGIN.sub(b" ", text[match.end() + 1 : end - 1]) if end > match.end() else b""
            tags.append(Tag(_SYNONYMS.get(kind, kind), type_, name[1].decode() if name else "", comment))
        return tags

    def commented_type(self, tags: Tags, kind: str, scope: Scope) -> Expr:
        return next((self.type_of(tag, scope) for tag in tags if tag.kind == kind), None)

    def commented_parameter(self, tags: Tags, name: str, position: int, scope: Scope) -> Expr:
        listed = [tag for tag in tags if tag.kind == "param" and "." not in tag.name]
        for tag in [each for each in listed if each.name == name] if name else listed[position : position + 1]:
            inner = [each for each in tags if each.kind == "param" and each.name.startswith(f"{tag.name}.")]
            type_ = self._record(inner, scope) if inner else self.type_of(tag, scope)
            return builtin("Array", type_) if tag.type.startswith(b"...") else type_
        return None

    def _record(self, tags: Tags, scope: Scope) -> Expr:
        names = tuple([tag.name.rpartition(".")[2] for tag in tags])
        return RecordOf(names, tuple([self.type_of(tag, scope) for tag in tags]))

    def type_of(self, tag: Tag, scope: Scope) -> Expr:
        """The type is parsed as TypeScript and read in place of the file. A comment makes no edges."""
        if tag.type not in self._parsed:
            text = b"let _:" + _CLOSURE_SYNTAX.sub(b"", tag.type)
            root = Parser(grammar_of(self.dialect)).parse(simplified(text)).root_node
            declarator = None if root.has_error else first_part(root.named_children[0])
            self._parsed[tag.type] = text, declarator and declarator.child_by_field_name("type")
        file = self.source
        self.source, node = self._parsed[tag.type]
        with self.facts.muted():
            value = self.visit(node, scope)
        self.source = file
        return value

    def define_templates(self, tags: Tags, scope: Scope) -> None:
        for tag in tags:
            for name in tag.name.replace(",", " ").split() if tag.kind == "template" else ():
                bound = self.type_of(tag, scope) if tag.type else None
                index = self.facts.define(name, "type_parameter", scope.definition, ONLY_A_TYPE, bound)
                scope.types[name] = Binding(Defined(index))

    def define_typedefs(self, comments: list[Node], scope: Scope) -> None:
        """They are aliases that resolution can follow, but not symbols."""
        found = []
        for tags in map(self.tags_in, comments):
            for tag in (each for each in tags if each.kind == "typedef" and each.name not in scope.types):
                found.append(
                    (self.facts.define(tag.name, "field", scope.definition, ONLY_A_TYPE | d.TYPE_ALIAS), tag, tags)
                )
                scope.types[tag.name] = Binding(Defined(found[-1][0]))
        for index, tag, tags in found:
            inner = Scope(scope, index)
            self.define_templates(tags, inner)
            properties = [each for each in tags if each.kind == "property"]
            self.facts.definitions[index].detail.value = (
                self._record(properties, inner) if properties else self.type_of(tag, inner)
            )


def _end_of_type(text: bytes, start: int) -> int:
    """Where the type in braces at `start` ends, or `start` if there is none."""
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _MAX_TYPE_BYTES) if text.startswith(b"{", start) else ():
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.end()
    return start
