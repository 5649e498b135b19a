"""Classes whose fields mean something to a library: dataclasses and their like, models and enums.

A field that a generated constructor takes has the parameter that it becomes as its own one parameter.
"""

import re
import sys
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import INTRODUCED, OPTIONAL, READ_ONLY, STRUCTURAL, SUPPLIED, VARIANT, Parameter
from graphd.facts.expressions import Defined
from graphd.languages.kit import child, field_parts, parts
from graphd.languages.python.bindings import mark
from graphd.languages.python.names import last_name, origin_of
from graphd.languages.python.plugins import ClassBody, Record, readers
from graphd.languages.python.state import ClassField, Context, Scope
from graphd.languages.python.vocabulary import BY_NAME, DATACLASS, MODEL, STRUCT, TYPED_DICT

_UNSEEN: Final = "?"
"""The style of a class whose base is in another file, and may be a record."""
_STYLE_OF_BASE: Final = {("msgspec", "Struct"): STRUCT}
_STYLE_OF_TYPING_BASE: Final = {"NamedTuple": DATACLASS, "TypedDict": TYPED_DICT}
_ATTRS_DECORATORS: Final = ("define", "frozen", "mutable", "s", "attrs")
_ATTRS_FIELDS: Final = ("field", "ib", "attrib")
_CLASS_VARIABLE: Final = re.compile(r"['\"]?(\w+\.)?ClassVar\b")
_FINAL: Final = re.compile(r"['\"]?(\w+\.)?(Final|ReadOnly)\b")
_QUOTED: Final = re.compile(r"""["'](\w+)["']""")


def describe_fields(context: Context, body: ClassBody, is_enum: bool, scope: Scope) -> None:
    """Once a class's body is read, flag its fields and mark the class."""
    index, record = body.definition, _record_of(context, body.node, body.decorators, scope)
    for heed in readers().record_settings if record.style in (BY_NAME, MODEL, _UNSEEN) else ():
        heed(context, body, record)
    for field in body.fields:
        definition, value = context.facts[field.definition], child(field.statement, "right")
        written_type = context.text(child(field.statement, "type"))
        if _FINAL.match(written_type):
            definition.flags |= READ_ONLY
        if definition.name == "__slots__":
            _list_slots(context, field, value)
        elif is_enum:
            is_member = value is not None and value.type not in ("identifier", "lambda")
            definition.flags |= VARIANT if is_member and not definition.name.startswith("_") else 0
        elif written_type.endswith("KW_ONLY"):
            record.is_keyword_only = True
        elif record.style and _is_a_column(context, value):
            record.style = MODEL
            definition.flags |= 0 if definition.name in readers().inherited_columns else INTRODUCED
        elif record.style and (written_type or record.is_attrs) and not _CLASS_VARIABLE.match(written_type):
            _make_parameter(context, field, record, written_type, value)
        elif not record.style and _is_a_column(context, value):  # in a mixin
            definition.flags |= INTRODUCED
    if record.style:
        context.state.record_styles[Defined(index)] = record.style
    if record.style not in ("", _UNSEEN):
        mark(context, record.style, index)
    if record.style == TYPED_DICT:
        context.facts[index].flags |= STRUCTURAL


def _record_of(context: Context, node: Node, decorators: Sequence[Node], scope: Scope) -> Record:
    record = Record()
    settings: dict[str, str] = {}
    for base in field_parts(node, "superclasses"):
        if base.type == "keyword_argument":
            settings |= _keywords(context, [base])
        elif record.style in ("", _UNSEEN):
            head = base.named_children[0] if base.type == "subscript" else base
            record.style = _style_of_base(context, head, scope) or record.style
            record.is_frozen |= last_name(context, head) == "NamedTuple"
    for expression in [part for decorator in decorators for part in parts(decorator)]:
        head = expression.named_children[0] if expression.type == "call" else expression
        name = last_name(context, head)
        is_attrs = origin_of(context, head).partition(".")[0] in ("attr", "attrs")
        if name == "dataclass" or (is_attrs and name in _ATTRS_DECORATORS):
            settings |= _keywords(context, field_parts(expression, "arguments"))
            record.style = MODEL if settings.get("init") == "False" else DATACLASS
            record.is_attrs, record.is_frozen = is_attrs, name == "frozen"
            record.takes_annotations = name not in ("s", "attrs") or settings.get("auto_attribs") == "True"
    record.is_frozen |= settings.get("frozen") == "True"
    record.is_keyword_only = settings.get("kw_only") == "True"
    record.is_total = settings.get("total") != "False"
    return record


def _style_of_base(context: Context, base: Node, scope: Scope) -> str:
    name, package = last_name(context, base), origin_of(context, base).partition(".")[0]
    lent = readers().record_bases.get((package, name))
    if style := _STYLE_OF_TYPING_BASE.get(name) or _STYLE_OF_BASE.get((package, name), lent):
        return style
    own = scope.find(name) if base.type == "identifier" else None
    if isinstance(own, Defined) and context.facts[own.index].kind == "class":
        inherited = context.state.record_styles.get(own, "")
        return "" if inherited == DATACLASS else inherited
    is_builtin = own is None and base.type == "identifier" and not context.state.has_wildcard
    return "" if is_builtin or package in sys.stdlib_module_names else _UNSEEN


def _is_a_column(context: Context, value: Node | None) -> bool:
    if value is None or value.type != "call":
        return False
    callee = value.named_children[0]
    first, dot, rest = context.text(callee).partition(".")
    return readers().column.fullmatch((origin_of(context, callee).lstrip(".") or first) + dot + rest) is not None


def _make_parameter(context: Context, field: ClassField, record: Record, written_type: str, value: Node | None) -> None:
    definition = context.facts[field.definition]
    name = definition.name
    maker = last_name(context, value.named_children[0]) if value is not None and value.type == "call" else ""
    arguments = field_parts(value, "arguments") if value is not None and maker in ("Field", *_ATTRS_FIELDS) else None
    is_private = record.style in (BY_NAME, MODEL, _UNSEEN) and (name.startswith("_") or name == "model_config")
    if is_private or (arguments is None and not (written_type and record.takes_annotations)):
        return
    definition.flags |= READ_ONLY if record.is_frozen else 0
    settings = _keywords(context, arguments or [])
    if settings.get("init") == "False":
        return
    if record.style == TYPED_DICT or "Required[" in written_type:
        is_optional = "NotRequired[" in written_type or not (record.is_total or "Required[" in written_type)
    elif arguments is None:
        is_optional = value is not None or not record.is_total or "Field(default" in "".join(written_type.split())
    else:
        is_optional = _has_default(context, arguments, settings) or f"@{name}.default".encode() in context.source
    alias = _QUOTED.fullmatch(settings.get("validation_alias") or settings.get("alias") or "")
    spelled = alias[1] if alias else name.lstrip("_") if record.is_attrs else name
    is_keyword_only = settings.get("kw_only", str(record.is_keyword_only)) == "True"
    # An alias that is not spelled out may be what the call passes.
    is_optional |= alias is None and ("validation_alias" in settings or "alias" in settings or "alias=" in written_type)
    definition.detail.parameters = (
        Parameter(spelled, None, is_optional, "keyword" if is_keyword_only else "position"),
    )
    has_a_place = record.style in (DATACLASS, STRUCT, TYPED_DICT)
    if has_a_place or not (is_optional or record.style == MODEL):
        definition.flags |= SUPPLIED | (OPTIONAL if is_optional else 0)


def _has_default(context: Context, arguments: list[Node], settings: dict[str, str]) -> bool:
    first = context.text(arguments[0]) if arguments and arguments[0].type != "keyword_argument" else "..."
    return settings.get("default", first) != "..." or "default_factory" in settings or "factory" in settings


def _keywords(context: Context, arguments: list[Node]) -> dict[str, str]:
    """The text of each argument that is passed by name."""
    named = (argument for argument in arguments if argument.type == "keyword_argument")
    return {context.text(child(argument, "name")): context.text(child(argument, "value")) for argument in named}


def _list_slots(context: Context, field: ClassField, value: Node | None) -> None:
    """The names become the parameters of `__slots__`, which takes any name if they are not spelled out."""
    items = [] if value is None else parts(value) if value.type in ("tuple", "list", "expression_list") else [value]
    names = [_QUOTED.fullmatch(context.text(item)) for item in items]
    slots = [Parameter(name[1] if name else "__dict__") for name in names]
    context.facts[field.definition].detail.parameters = tuple(slots)
