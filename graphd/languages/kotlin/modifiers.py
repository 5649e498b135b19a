"""Modifiers and annotations, and what they say of a declaration."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, IN_CLASS, IN_HEIRS, LOCAL, ONLY_CALLABLE, OPTIONAL, PRIVATE
from graphd.facts.expressions import FILE, Defined, InstanceOf, Member
from graphd.facts.names import words
from graphd.languages.java.annotations import INERT_ANNOTATIONS, TEST_ANNOTATIONS, quoted_names
from graphd.languages.kit import IMPORT, Table, parts
from graphd.languages.kotlin.state import Context, Modifiers, Scope, name_of, part_of, parts_of
from graphd.languages.kotlin.types import read_user_type

reads = Table()

_NO_MODIFIERS: Final = Modifiers()
_JVM_NAME: Final = re.compile(r'@(?:file:)?JvmName\((?:name ?= ?)?"([\w$]+)"')
_INERT: Final = INERT_ANNOTATIONS | words(
    b"Suppress JvmStatic JvmField JvmOverloads JvmName JvmSynthetic JvmInline Throws Volatile Synchronized Transient"
    b" PublishedApi DslMarker MustBeDocumented RequiresOptIn Composable Stable Immutable"
)


def read_modifiers(context: Context, declaration: Node, scope: Scope) -> Modifiers:
    node = declaration.child(0)
    listed = node.named_children if node is not None and node.type in ("modifiers", "parameter_modifiers") else []
    if not listed:
        return _NO_MODIFIERS
    keywords, annotations, jvm_name = [], [], ""
    for modifier in listed:
        if modifier.type == "annotation":
            annotations += read_annotation(context, modifier, scope)
            jvm_name = jvm_name or jvm_name_in(context, modifier)
        elif modifier.type.endswith("_modifier"):
            keywords.append(context.text(modifier))
        else:
            context.visit(modifier, scope)
    return Modifiers(frozenset(keywords), frozenset(annotations), jvm_name)


def jvm_name_in(context: Context, annotation: Node) -> str:
    match = _JVM_NAME.match(context.text(annotation))
    return match[1] if match else ""


def read_annotation(context: Context, node: Node, scope: Scope) -> list[str]:
    """Returns its name, or the several of `@[First Second]`."""
    names = []
    for part in parts(node):
        written = part if part.type == "user_type" else part_of(part, "user_type")
        if written is None:
            continue
        names.append(context.text(written).rpartition(".")[2])
        instance, arguments = read_user_type(context, written, scope), part_of(part, "value_arguments")
        for argument in parts_of(arguments, "value_argument"):
            *keys, value = parts(argument) or [argument]
            element = name_of(context, keys[0]) if keys else "value"
            if isinstance(instance, InstanceOf):
                context.use(element, Member(instance, element), scope, argument)
            context.visit(value, scope)
        for string in context.text(arguments).split('"')[1::2]:  # Frameworks take names of methods and classes so.
            context.facts.quoted.update(quoted_names(string))
    return names


@reads("annotation")
def _annotation(context: Context, node: Node, scope: Scope) -> None:
    read_annotation(context, node, scope)


def declared_flags(context: Context, modifiers: Modifiers, name: str, parent: int) -> int:
    """What the modifiers say of a class, a function or a property."""
    keywords, around = modifiers.keywords, context.facts[parent]
    flags = PRIVATE if around.flags & PRIVATE or (parent and around.kind not in ("class", "interface")) else 0
    if modifiers is _NO_MODIFIERS:
        return flags
    if "private" in keywords:
        flags |= LOCAL | PRIVATE | (IN_CLASS if parent else 0)
    elif "internal" in keywords:
        flags |= PRIVATE
    elif "protected" in keywords:
        flags |= IN_HEIRS
    flags |= OPTIONAL if "JvmOverloads" in modifiers.annotations else 0
    if parent == FILE and not keywords.isdisjoint(("expect", "actual")):
        context.state.expectations[name] = "expect" in keywords
    if role := TEST_ANNOTATIONS.of(name, modifiers.annotations):
        return flags | role
    if not modifiers.annotations.isdisjoint(("BeforeTest", "AfterTest")):
        return flags | FIXTURE | ENTRY
    # A library may call what overrides, and syntax may call an operator on a value whose type is unknown.
    is_run_unseen = not keywords.isdisjoint(("override", "operator", "external"))
    return flags | (ENTRY if is_run_unseen or not modifiers.annotations <= _INERT else 0)


def define_jvm_name(context: Context, modifiers: Modifiers, index: int, name: Node, scope: Scope) -> None:
    """Java calls a function by the name that `@JvmName` gives it."""
    function = context.facts[index]
    if modifiers.jvm_name and modifiers.jvm_name != function.name:
        context.facts.define(modifiers.jvm_name, "alias", function.parent, ONLY_CALLABLE, Defined(index))
        context.use(function.name, Defined(index), scope, name, IMPORT, alias=modifiers.jvm_name)
