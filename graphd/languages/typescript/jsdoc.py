"""The types that JavaScript gives in documentation comments."""

import re
from typing import Final, NamedTuple, TypeAlias

from tree_sitter import Node, Parser

from graphd.facts.definitions import ONLY_A_TYPE, TYPE_ALIAS
from graphd.facts.expressions import Defined, Expr, RecordOf, builtin
from graphd.facts.names import words
from graphd.languages.kit import child, first_part
from graphd.languages.typescript.state import Binding, Context, Scope
from graphd.languages.typescript.syntax import grammar_of, simplified
from graphd.languages.typescript.types import define_type_parameter

_TAG: Final = re.compile(rb"@(param|returns?|type|typedef|property|template|extends|augments)\b[ \t]*")
TYPED_TAG: Final = re.compile(_TAG.pattern + rb"\{")
_BRACE: Final = re.compile(rb"[{}]")
_NAME: Final = re.compile(rb"[\s*]*\[?([\w$.]+(?:, *[\w$]+)*)")
_MARGIN: Final = re.compile(rb"\n\s{0,200}+\*(?!/)")
_CLOSURE_SYNTAX: Final = re.compile(rb"^\s*(?:[?!]|\.\.\.)|[=?!]\s*$|\.(?=<)|(?<=[<|(,])[?!]")
_SYNONYMS: Final = {"return": "returns", "augments": "extends"}
_CARRIERS: Final = words(
    b"variable_declarator lexical_declaration variable_declaration export_statement assignment_expression"
    b" expression_statement pair public_field_definition"
)
"""A comment in front of one of these documents what it holds."""
_MAX_TYPE_BYTES: Final = 2000
_MAX_COMMENT_LINE: Final = 1000


class DocTag(NamedTuple):
    """`@kind {type} name`"""

    kind: str
    type: bytes
    name: str


Doc: TypeAlias = list[DocTag]


def doc_of(context: Context, node: Node) -> Doc:
    """The tags of the comment in front of a node, or of the statement that only carries it."""
    while context.state.has_jsdoc_types:
        if (comment := _comment_before(context, node)) is not None:
            return _parsed(context, comment)
        parent = context.finder.parent(node)
        if parent is None or parent.type not in _CARRIERS:
            break
        node = parent
    return []


def doc_of_cast(context: Context, brackets: Node) -> Doc:
    """The tags in `/** @type {T} */ (value)`."""
    if not context.source.endswith((b"} */ ", b"} */"), 0, brackets.start_byte):
        return []
    comment = brackets.prev_sibling or (brackets.parent and brackets.parent.prev_sibling)
    return _parsed(context, comment) if comment is not None and comment.type == "comment" else []


def _comment_before(context: Context, node: Node) -> Node | None:
    """Other comments, such as a linter's, may stand between the two."""
    # Finding a sibling is slow, so the text is asked first.
    text_before = context.source[max(0, node.start_byte - _MAX_COMMENT_LINE) : node.start_byte]
    _, _, line = text_before.rstrip().rpartition(b"\n")
    comment = node.prev_sibling if line.endswith(b"*/") or b"//" in line else None
    while comment is not None and comment.type == "comment":
        if context.source.startswith(b"/**", comment.start_byte):
            return comment
        comment = comment.prev_sibling
    return None


def _parsed(context: Context, comment: Node) -> Doc:
    text = context.bytes_of(comment)
    doc = []
    for match in _TAG.finditer(text) if text.startswith(b"/**") else ():
        end = _end_of_type(text, match.end())
        name, kind = _NAME.match(text, end), match[1].decode()
        written_type = _MARGIN.sub(b" ", text[match.end() + 1 : end - 1])
        doc.append(DocTag(_SYNONYMS.get(kind, kind), written_type, name[1].decode() if name else ""))
    return doc


def _end_of_type(text: bytes, start: int) -> int:
    """Where the type in braces at `start` ends, or `start` if there is none."""
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _MAX_TYPE_BYTES) if text.startswith(b"{", start) else ():
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.end()
    return start


def declared_type(context: Context, node: Node, scope: Scope) -> Expr:
    """The type that an annotation or a comment gives a variable or a field."""
    if (annotation := child(node, "type")) is not None:
        return context.visit(annotation, scope)
    return documented_type(context, doc_of(context, node), "type", scope)


def documented_type(context: Context, doc: Doc, kind: str, scope: Scope) -> Expr:
    for tag in doc:
        if tag.kind == kind:
            return _type_of(context, tag, scope)
    return None


def documented_parameter(context: Context, doc: Doc, name: str, position: int, scope: Scope) -> Expr:
    """A parameter that is a pattern has no name, and is found by its position."""
    listed = [tag for tag in doc if tag.kind == "param" and "." not in tag.name]
    found = [tag for tag in listed if tag.name == name] if name else listed[position:]
    if not found:
        return None
    properties = [tag for tag in doc if tag.kind == "param" and tag.name.startswith(f"{found[0].name}.")]
    value = _record(context, properties, scope) if properties else _type_of(context, found[0], scope)
    return builtin("Array", value) if found[0].type.startswith(b"...") else value


def _record(context: Context, properties: Doc, scope: Scope) -> Expr:
    names = tuple([tag.name.split(".")[-1] for tag in properties])
    return RecordOf(names, tuple([_type_of(context, tag, scope) for tag in properties]))


def _type_of(context: Context, tag: DocTag, scope: Scope) -> Expr:
    """The type is parsed as TypeScript and read in place of the file. A comment makes no edges."""
    parsed = context.state.jsdoc_types
    if tag.type not in parsed:
        text = b"let _:" + _CLOSURE_SYNTAX.sub(b"", tag.type)
        root = Parser(grammar_of(context.state.dialect)).parse(simplified(text)).root_node
        declarator = None if root.has_error else first_part(root.named_children[0])
        parsed[tag.type] = text, declarator and child(declarator, "type")
    file_source = context.source
    context.source, node = parsed[tag.type]
    with context.facts.uses.muted():
        value = context.visit(node, scope)
    context.source = file_source
    return value


def define_templates(context: Context, doc: Doc, scope: Scope) -> None:
    for tag in doc:
        for name in tag.name.replace(",", " ").split() if tag.kind == "template" else ():
            define_type_parameter(context, name, scope, _type_of(context, tag, scope) if tag.type else None)


def define_typedefs(context: Context, statements: list[Node], scope: Scope) -> None:
    """They are aliases that resolution can follow, but not symbols. One may name another that comes later."""
    typedefs = []
    for doc in [_parsed(context, statement) for statement in statements if statement.type == "comment"]:
        for tag in doc:
            if tag.kind == "typedef" and tag.name not in scope.types:
                index = context.facts.define(tag.name, "field", scope.parent, ONLY_A_TYPE | TYPE_ALIAS)
                scope.types[tag.name] = Binding(Defined(index))
                typedefs.append((index, tag, doc))
    for index, typedef, doc in typedefs:
        inner = scope.inside(index)
        define_templates(context, doc, inner)
        properties = [tag for tag in doc if tag.kind == "property"]
        value = _record(context, properties, inner) if properties else _type_of(context, typedef, inner)
        context.facts[index].detail.value = value
