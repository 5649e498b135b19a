"""The members that Lombok generates."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    CONSTRUCTOR,
    ENTRY,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    PER_CLASS,
    READ_ONLY,
    SUPPLIED,
    WRAPPED,
    Kind,
    Parameter,
)
from graphd.facts.expressions import Defined, Expr, InstanceOf, This, builtin
from graphd.facts.names import words
from graphd.languages.java.fields import define_accessor
from graphd.languages.java.names import LOMBOK, accessor_names
from graphd.languages.java.state import ClassFrame, Context, Field, Scope
from graphd.languages.java.types import PRIMITIVES

_GETTERS: Final = frozenset({"Getter", "Data", "Value"})
_SETTERS: Final = frozenset({"Setter", "Data"})
_LOGGERS: Final = words(b"Slf4j XSlf4j Log Log4j Log4j2 CommonsLog JBossLog Flogger CustomLog")
_NOT_MODELLED: Final = re.compile(
    rb"@(?:[\w.]+\.)?(?:Accessors|SuperBuilder|Delegate|Singular|FieldNameConstants|FieldDefaults|UtilityClass"
    rb"|StandardException|WithBy)\b|\b(?:staticName|staticConstructor|setterPrefix|build\w*Name)\s*="
)


def define_members(
    context: Context, node: Node, name: Node, annotations: frozenset[str], fields: Sequence[Field], scope: Scope
) -> None:
    """Those of one class, once its written members are defined. `annotations` are the class's."""
    if LOMBOK not in context.source:
        return
    owner = context.facts[scope.frame.index]
    for field in fields:
        _define_accessors(context, field, annotations, scope)
    if not annotations.isdisjoint(_LOGGERS):
        context.facts.define("log", "field", scope.frame.index, ONLY_A_VALUE | PER_CLASS, builtin("Logger"))
    settable = [field for field in fields if _is_settable(context, field, annotations)]
    _define_constructors(context, annotations, settable, scope.frame)
    has_plain_builder = "Builder" in annotations and not context.spells(node, f"class {owner.name}Builder".encode())
    has_other_builder = not has_plain_builder and context.spells(node, b"Builder") and b"@Builder" in context.source
    if has_other_builder or _NOT_MODELLED.search(context.source, node.start_byte, node.end_byte):
        owner.detail.bases += (None,)  # With a base that is not known, it may have any member.
        owner.flags |= WRAPPED
    elif has_plain_builder:
        _define_builder(context, name, settable, scope)


def _define_accessors(context: Context, field: Field, of_the_class: frozenset[str], scope: Scope) -> None:
    declared = context.facts[field.index]
    annotations = field.modifiers.annotations | (frozenset() if declared.flags & PER_CLASS else of_the_class)
    names = accessor_names(declared.name, is_boolean=declared.detail.value == PRIMITIVES["boolean"])
    itself = This(scope.frame.index)  # A project can have all its setters return this, in `lombok.config`.
    if not annotations.isdisjoint(_GETTERS):
        define_accessor(context, names.getter, field, scope, declared.detail.value)
    if not annotations.isdisjoint(_SETTERS) and not declared.flags & READ_ONLY:
        define_accessor(context, names.setter, field, scope, itself, takes_a_value=True)
    if "With" in annotations:
        define_accessor(context, names.copier, field, scope, itself, takes_a_value=True)


def _is_settable(context: Context, field: Field, annotations: frozenset[str]) -> bool:
    flags = context.facts[field.index].flags
    is_final = flags & READ_ONLY or ("Value" in annotations and "NonFinal" not in field.modifiers.annotations)
    is_fixed = is_final and field.value is not None and "Default" not in field.modifiers.annotations
    return not (flags & PER_CLASS or is_fixed)


def _define_constructors(context: Context, annotations: frozenset[str], fields: list[Field], owner: ClassFrame) -> None:
    """They have no text, so they are fields and no symbols."""
    is_unspecified = not (owner.has_constructor or any(name.endswith("ArgsConstructor") for name in annotations))
    taken: list[Iterable[Field]] = [()] if "NoArgsConstructor" in annotations else []
    if "AllArgsConstructor" in annotations or (is_unspecified and not annotations.isdisjoint(("Value", "Builder"))):
        taken.append(fields)
    elif is_unspecified and "Data" in annotations:
        annotations |= {"RequiredArgsConstructor"}
    if "RequiredArgsConstructor" in annotations:
        taken.append([field for field in fields if _is_required(context, field, annotations)])
    for supplied in taken:
        constructor = context.facts[context.facts.define(owner.name, "field", owner.index, CONSTRUCTOR | ONLY_CALLABLE)]
        for declared in (context.facts[field.index] for field in supplied):
            constructor.detail.parameters += (Parameter(declared.name, declared.detail.value),)
            declared.flags |= SUPPLIED


def _is_required(context: Context, field: Field, annotations: frozenset[str]) -> bool:
    is_final = context.facts[field.index].flags & READ_ONLY or "Value" in annotations
    return field.value is None and bool(is_final or "NonNull" in field.modifiers.annotations)


def _define_builder(context: Context, class_name: Node, fields: Iterable[Field], scope: Scope) -> None:
    def define(name: str, kind: Kind, parent: int, flags: int, result: Expr = None) -> int:
        index = context.facts.define(name, kind, parent, flags | ENTRY, result)
        context.facts.place(index, class_name, class_name)
        return index

    owner = scope.frame
    builder = define(f"{owner.name}Builder", "class", owner.index, ONLY_A_TYPE | PER_CLASS)
    context.facts[builder].detail.bases = (builtin("Object"),)
    a_builder = InstanceOf(Defined(builder))
    for name, flags in (("builder", PER_CLASS), ("toBuilder", 0)):
        if (name, 0) not in owner.methods:
            define(name, "method", owner.index, ONLY_CALLABLE | flags, a_builder)
    define("build", "method", builder, ONLY_CALLABLE, InstanceOf(Defined(owner.index)))
    inner = scope.inside(builder, ClassFrame(builder, outer=owner, is_hidden=owner.is_hidden))
    for field in fields:
        define_accessor(context, context.text(field.name), field, inner, a_builder, takes_a_value=True)
