"""Modifiers and annotations, and what they say of a declaration."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    FIXTURE,
    IN_CLASS,
    IN_HEIRS,
    IN_PACKAGE,
    LOCAL,
    PER_CLASS,
    PRIVATE,
    READ_ONLY,
    TEST,
)
from graphd.facts.expressions import CALLABLES, InstanceOf, Member
from graphd.facts.names import words
from graphd.languages.java.annotations import INERT_ANNOTATIONS, TEST_ANNOTATIONS, quoted_names
from graphd.languages.java.state import ClassFrame, Context, Modifiers, Scope
from graphd.languages.java.types import look_up_type, use_type
from graphd.languages.kit import Table, child, filling, parts

reads = Table()

_NO_MODIFIERS: Final = Modifiers()
_ANNOTATIONS: Final = ("annotation", "marker_annotation")
_STANDARD_ANNOTATIONS: Final = INERT_ANNOTATIONS | {"Override", "Test"}
_RUN_BY_THE_PLATFORM: Final = words(
    b"main premain agentmain finalize suite readObject readObjectNoData writeObject readResolve writeReplace"
    b" appendToClassPathForInstrumentation"
)


def read_modifiers(context: Context, declaration: Node, scope: Scope) -> Modifiers:
    node = declaration.child(0)
    if node is None or node.type != "modifiers":
        return _NO_MODIFIERS
    text = context.bytes_of(node)
    if known := context.state.plain_modifiers.get(text):
        return known
    keywords, annotations = [], []
    for modifier in node.children:
        if modifier.type not in _ANNOTATIONS:
            keywords.append(modifier.type)
        elif name := child(modifier, "name"):
            annotations.append(context.text(name).rpartition(".")[2])
            context.visit(modifier, scope)
    modifiers = Modifiers(frozenset(keywords), frozenset(annotations))
    if not annotations:
        context.state.plain_modifiers[text] = modifiers
    return modifiers


@reads(*_ANNOTATIONS)
def read_annotation(context: Context, node: Node, scope: Scope) -> None:
    name, arguments = child(node, "name"), child(node, "arguments")
    if name is None:
        return
    named, given = look_up_type(context, name, scope), []
    use_type(context, named, scope)
    if arguments is not None and context.spells(arguments, b'"'):  # Frameworks take names of methods and classes so.
        for string in context.text(arguments).split('"')[1::2]:
            note_quoted_names(context, string)
    for argument in () if arguments is None else parts(arguments):
        key = child(argument, "key")
        element = "value" if key is None else context.text(key)
        given.append(element)
        context.use(element, Member(InstanceOf(named.target), element, CALLABLES), scope, key or argument)
        context.visit(argument if key is None else child(argument, "value"), scope)
    if named.text not in _STANDARD_ANNOTATIONS:
        use_type(context, named, scope, filling(fields=tuple(given)))


def note_quoted_names(context: Context, string: str) -> None:
    context.facts.quoted.update(quoted_names(string))


def declared_flags(modifiers: Modifiers, owner: ClassFrame) -> int:
    """What the keywords say of a class, a method or a field."""
    keywords = modifiers.keywords
    flags = (PER_CLASS if "static" in keywords else 0) | (READ_ONLY if "final" in keywords else 0)
    if "private" in keywords:
        return flags | LOCAL | PRIVATE | IN_CLASS
    if "protected" in keywords:
        flags |= IN_HEIRS
    elif not (owner.is_interface or "public" in keywords):
        return flags | PRIVATE | IN_PACKAGE
    return flags | (PRIVATE if owner.is_hidden else 0)


def is_registered(modifiers: Modifiers) -> bool:
    """Whether an annotation may hand the declaration to a framework, or says that it overrides something."""
    return not modifiers.annotations <= INERT_ANNOTATIONS


def method_role(name: str, modifiers: Modifiers, may_be_junit3: bool) -> int:
    if modifiers.annotations and (role := TEST_ANNOTATIONS.of(name, modifiers.annotations)):
        return role
    if may_be_junit3:
        if name in ("setUp", "tearDown"):
            return FIXTURE | ENTRY
        if name.startswith("test") and "public" in modifiers.keywords and "static" not in modifiers.keywords:
            return TEST
    return ENTRY if is_registered(modifiers) or name in _RUN_BY_THE_PLATFORM else 0
