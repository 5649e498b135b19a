"""Pydantic: which classes are its models, and the strings that name their fields."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import ClassOf, Expr, Lookup, Member, This, either
from graphd.languages.kit import READ, Usage
from graphd.languages.python.arguments import by_keyword, by_position, strings_in
from graphd.languages.python.bindings import mark
from graphd.languages.python.guards import PROBE
from graphd.languages.python.names import origin_of
from graphd.languages.python.plugins import CallSite, ClassBody, Reading, Record
from graphd.languages.python.state import Context
from graphd.languages.python.vocabulary import ANSWERS, BY_NAME, KEYWORD, MODEL

_FROZEN_SETTING: Final = re.compile(rb"frozen['\"]? ?[=:] ?True")
_EXTRA_SETTING: Final = re.compile(rb"extra['\"]? ?[=:] ?(['\"]|Extra\.)allow")


def _heed_settings(context: Context, body: ClassBody, record: Record) -> None:
    """Those in `model_config` or a class `Config`."""
    if not (context.spells(body.node, b"model_config") or context.spells(body.node, b"class Config:")):
        return
    text = context.bytes_of(body.node)
    record.is_frozen |= _FROZEN_SETTING.search(text) is not None
    if b"alias_generator" in text:
        record.style = MODEL
    if _EXTRA_SETTING.search(text):
        mark(context, ANSWERS, body.definition)


def _use_fields(context: Context, site: CallSite, model: Expr, listed: Node | None, usage: Usage) -> None:
    for content in strings_in(listed):
        if (name := context.text(content)).isidentifier():
            context.use(name, Lookup(KEYWORD, model, name), site.scope, content, usage)


def _validator(context: Context, site: CallSite) -> None:
    """The class cannot be made if it lacks a field that is named, unless that check is turned off."""
    owner = site.scope.frame.class_index
    if owner is not None and origin_of(context, site.function).startswith("pydantic"):
        usage = PROBE if "check_fields" in by_keyword(context, site.arguments) else READ
        for argument in by_position(site.arguments):
            _use_fields(context, site, ClassOf(This(owner)), argument, usage)


def _with_keys(context: Context, site: CallSite) -> None:
    """A key that is no field is passed over in silence, so losing its field makes it only a suspect."""
    if not isinstance(site.callee, Member):
        return
    model, options = either(site.callee.base, ClassOf(site.callee.base)), by_keyword(context, site.arguments)
    data = [argument for argument in by_position(site.arguments)[:1] if argument.type == "dictionary"]
    for listed in (*data, *map(options.get, ("update", "include", "exclude"))):
        _use_fields(context, site, model, listed, PROBE)


READING: Final = Reading(
    calls={
        **dict.fromkeys(("field_validator", "field_serializer", "validator"), _validator),
        **dict.fromkeys(
            ("model_validate", "parse_obj", "model_copy", "model_dump", "model_dump_json", "sqlmodel_update"),
            _with_keys,
        ),
    },
    record_bases={
        ("pydantic", "BaseModel"): BY_NAME,
        ("pydantic", "GenericModel"): BY_NAME,
        ("ninja", "Schema"): BY_NAME,
        ("pydantic", "BaseSettings"): MODEL,
        ("pydantic_settings", "BaseSettings"): MODEL,
    },
    record_settings=(_heed_settings,),
)
