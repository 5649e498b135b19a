"""Records what a model's class declares: that it is one, its relations, and the fields that its `Meta` names."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import ClassOf, Defined, Expr, Lookup, Member, Name, This, first_known
from graphd.frameworks.django.models.queries import Expressions, is_a_migration, use_paths
from graphd.frameworks.django.models.vocabulary import (
    ABSTRACT_MODEL,
    DJANGO_MODEL,
    HISTORICAL,
    LABELLED,
    MANY_TO_MANY,
    MANY_TO_ONE,
    ONE_TO_ONE,
    RELATION,
    USER_GETTER,
    USER_MODEL,
    USER_SETTING,
    Relation,
)
from graphd.languages.kit import IMPORT, child, field_parts
from graphd.languages.python.arguments import by_keyword, by_position, content_of, strings_in
from graphd.languages.python.bindings import mark
from graphd.languages.python.names import last_name, origin_of
from graphd.languages.python.plugins import CallSite, ClassBody
from graphd.languages.python.state import ClassField, Context, Scope

_BASES: Final = frozenset({"Model", "AbstractUser", "AbstractBaseUser"})
_GET_MODEL: Final = re.compile(r"[\w.]*apps\.get_model")
_BASE: Final = re.compile(b"Model|User")
_RELATIONS: Final = {
    MANY_TO_ONE: re.compile(r"(?!Generic)\w*ForeignKey|ParentalKey"),
    ONE_TO_ONE: re.compile(r"\w*OneToOneField"),
    MANY_TO_MANY: re.compile(r"\w*ManyToManyField|GenericRelation"),
}
_LABEL: Final = re.compile(r"(?:\w+\.)?(\w+)")
_NAMING_FIELDS: Final = ("ordering", "unique_together", "index_together", "get_latest_by", "order_with_respect_to")


def read_model(context: Context, body: ClassBody) -> None:
    if not (
        body.fields or "Meta" in body.scope.names or _BASE.search(context.bytes_of(child(body.node, "superclasses")))
    ):
        return
    calls = {field: call for field in body.fields if (call := child(field.statement, "right")) and call.type == "call"}
    bases = field_parts(body.node, "superclasses")
    is_a_model = any(last_name(context, base) in _BASES and _is_djangos(context, base) for base in bases)
    has_columns = any(_is_a_column(context, call) for call in calls.values())
    meta = options_of_meta(context, body)
    if is_a_model or has_columns:
        mark(context, DJANGO_MODEL, body.definition)
    elif not meta or "model" in meta:  # with a `Meta`, it may be a model through a base in another file
        meta = {}
    if context.text(meta.get("abstract")) == "True":
        mark(context, ABSTRACT_MODEL, body.definition)
    for field, call in calls.items():
        _read_field(context, body, field, call, meta)
    for option in _NAMING_FIELDS:
        use_paths(context, strings_in(meta.get(option)), Defined(body.definition), body.scope)
    if meta or has_columns:
        Expressions.of(context).claim(context, body.node, Defined(body.definition))


def options_of_meta(context: Context, body: ClassBody) -> dict[str, Node]:
    """The right side of each assignment in the class's `Meta`."""
    meta = body.scope.names.get("Meta")
    return assigned(context, context.state.class_fields.get(meta.index, [])) if isinstance(meta, Defined) else {}


def assigned(context: Context, fields: list[ClassField]) -> dict[str, Node]:
    return {context.facts[own.definition].name: right for own in fields if (right := child(own.statement, "right"))}


def _is_djangos(context: Context, name: Node) -> bool:
    return origin_of(context, name).startswith("django.")


def _is_a_column(context: Context, call: Node) -> bool:
    callee = call.named_children[0]
    return ".db." in origin_of(context, callee) and _is_djangos(context, callee)


def _read_field(context: Context, body: ClassBody, field: ClassField, call: Node, meta: dict[str, Node]) -> None:
    called = last_name(context, call.named_children[0])
    if not called.endswith(("Field", "Key", "Relation")):
        return
    definition, arguments = context.facts[field.definition], field_parts(call, "arguments")
    options = by_keyword(context, arguments)
    if "choices" in options and _is_a_column(context, call):
        _add_name(context, body, field, f"get_{definition.name}_display", body.definition)
    kind = next((kind for kind, pattern in _RELATIONS.items() if pattern.fullmatch(called)), None)
    written = options.get("to") or next(iter(by_position(arguments)), None)
    if kind is None or written is None:
        return
    relation = _relation(context, kind, called, written, options, meta)
    target = _target(context, body, written)
    definition.detail.value = first_known(Lookup(RELATION, target, relation.packed()), definition.detail.value)
    if kind != MANY_TO_MANY:
        _add_name(context, body, field, f"{definition.name}_id", body.definition)
    model = context.facts[body.definition].name
    for name in sorted({relation.accessor(model), relation.query_name(model)} - {""}):
        _add_name(context, body, field, name, field.definition)
    if (through := content_of(options.get("through"))) is not None:
        labelled(context, through, body.scope)
    if "limit_choices_to" in options:
        use_paths(context, strings_in(options["limit_choices_to"]), target, body.scope)


def _relation(
    context: Context, kind: str, called: str, target: Node, options: dict[str, Node], meta: dict[str, Node]
) -> Relation:
    def written(node: Node | None) -> str:
        """A name that is computed cannot be known, and counts as hidden."""
        text = context.text(content_of(node))
        return "" if node is None or node.type == "none" else text if text and "\n" not in text else "+"

    is_symmetrical = kind == MANY_TO_MANY and context.text(content_of(target)) == "self"
    if called == "GenericRelation" or (is_symmetrical and context.text(options.get("symmetrical")) != "False"):
        return Relation(kind, "+")
    related_name = written(options.get("related_name")) or written(meta.get("default_related_name"))
    return Relation(kind, related_name, written(options.get("related_query_name")))


def _add_name(context: Context, body: ClassBody, field: ClassField, name: str, parent: int) -> None:
    """Give a field a further name, as an import does. Under the field itself, it is one that the other side uses."""
    if parent == field.definition or name not in body.scope.names:
        target = Defined(field.definition)
        context.facts.define(name, "alias", parent, 0, target)
        context.use(context.facts[field.definition].name, target, body.scope, field.statement, IMPORT, name)


def _target(context: Context, body: ClassBody, node: Node) -> Expr:
    """The class that a relation points to. The file is indexed under its name, by which the other side finds it."""
    if (content := content_of(node)) is not None:
        if context.text(content) == "self":
            return ClassOf(This(body.definition))
        context.facts.extended.add(context.text(content).rpartition(".")[2])
        return labelled(context, content, body.scope)
    with context.facts.uses.muted():
        target = held = context.visit(node, body.scope)
    if isinstance(target, Defined) and context.facts[target.index].kind == "variable":
        held = context.facts[target.index].detail.value
    if isinstance(held, Member | Name | Lookup) and held.name in (USER_SETTING, USER_GETTER):
        context.facts.extended.add(held.name)
        return Lookup(USER_MODEL, None, USER_GETTER)
    context.facts.extended.add(last_name(context, node))
    return target


def labelled(context: Context, content: Node, scope: Scope, app: str = "") -> Expr:
    if (label := _LABEL.fullmatch(context.text(content))) is None:
        return None
    model = Lookup(LABELLED, None, f"{app}.{label[0]}" if app else label[0])
    context.facts.uses.add_within(label[1], model, scope, content, label.start(1))
    return model


def get_model(context: Context, site: CallSite) -> Expr:
    """`apps.get_model("shop", "Order")`."""
    if not _GET_MODEL.fullmatch(context.text(site.function)):
        return None
    if is_a_migration(context) or not origin_of(context, site.function):  # or it was handed a migration's registry
        return Lookup(HISTORICAL, None, "")
    contents = [content for argument in site.arguments if (content := content_of(argument))]
    if not origin_of(context, site.function).startswith("django") or not 0 < len(contents) == len(site.arguments) < 3:
        return None
    return labelled(context, contents[-1], site.scope, context.text(contents[0]) if contents[1:] else "")


def get_user_model(context: Context, site: CallSite) -> Expr:
    return Lookup(USER_MODEL, site.callee, USER_GETTER) if _is_djangos(context, site.function) else None
