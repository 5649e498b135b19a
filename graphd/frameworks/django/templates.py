"""The code that renders templates, and that which registers tags and filters for them."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined
from graphd.facts.sites import CallShape
from graphd.facts.wires import RELAY, Offer
from graphd.frameworks.jinja import ask_for_templates
from graphd.frameworks.template_functions import FILTER, PRELOAD, TAG, offer_of
from graphd.frameworks.templates import TEMPLATE
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_RENDERING: Final = {
    "render": 1,
    "TemplateResponse": 1,
    "SimpleTemplateResponse": 0,
    "render_to_string": 0,
    "render_to_response": 0,
    "get_template": 0,
    "select_template": 0,
}
"""With the position of the template's name."""
_ATTRIBUTES: Final = (
    "template_name",
    "option_template_name",
    "email_template_name",
    "html_email_template_name",
    "subject_template_name",
    "add_form_template",
    "change_form_template",
    "change_list_template",
    "delete_confirmation_template",
    "index_template",
    "login_template",
)
_TEMPLATE_NAMES: Final = re.compile(rb"(?<=def )get_template_names\b")
_REGISTERING: Final = ("filter", "tag", "simple_tag", "simple_block_tag", "inclusion_tag")


def _rendering(reading: "Reading") -> None:
    for call in reading.calls(*_RENDERING):
        function = call.origin.rpartition(".")[2]
        if call.origin.startswith("django.") and function in _RENDERING:
            names = call.argument(_RENDERING[function], "template_name", "template", "template_name_list")
            ask_for_templates(reading, names)


def _named_templates(reading: "Reading") -> None:
    for name, value in reading.bindings(*_ATTRIBUTES):
        is_a_keyword = name.outer is not None and name.outer.outer is not None and name.outer.outer.is_call
        if name.function is None or name.receiver or is_a_keyword:  # a local counts where it is rendered
            ask_for_templates(reading, value)
    for call in reading.calls("assertTemplateUsed"):
        ask_for_templates(reading, call.argument(1, "template_name") or call.argument(0))
    for name in reading.terms_matching(_TEMPLATE_NAMES):
        for result in name.function.results if name.function else ():
            ask_for_templates(reading, result)


def _functions(reading: "Reading") -> None:
    markers = reading.markers(*_REGISTERING)
    for marker, index in markers:
        if _is_a_library(marker.receiver):
            name = marker.argument(0 if marker.name in ("filter", "tag") else None, "name")
            text = reading.text(name) or (reading.facts[index].name,)
            reading.add(marker, Offer(_kind(marker), Defined(index), text, shape=_passed(marker)))
    for call in reading.calls(*_REGISTERING):
        if not _is_a_library(call.receiver):
            continue
        if call.name == "inclusion_tag":
            ask_for_templates(reading, call.argument(0, "filename"))
        # `register.filter("name", function)`, `register.filter(function)` or `register.filter(name="name")(function)`
        outer = call.outer if call.outer and call.outer.receiver is call and not call.outer.name else call
        function = next((one for one in outer.arguments[-1:] if one.name and not one.is_call), None)
        if function and not any(marker.term is call for marker in markers):
            name = call.argument(0 if call.name in ("filter", "tag") else None, "name")
            text = (function.name,) if name is None or name is function else reading.text(name)
            reading.add(call, Offer(_kind(call), function.subject, text, shape=_passed(call)), outer)


def _is_a_library(term: "Term | None") -> bool:
    return term is not None and (term.name == "register" or term.assigned.name == "Library")


def _kind(registering: "Term") -> str:
    return offer_of(FILTER if registering.name == "filter" else TAG)


def _passed(registering: "Term") -> CallShape | None:
    """What Django passes ahead of the template's arguments. A plain tag parses those itself."""
    options = [name for name, value in registering.keywords.items() if value.code == "True"]
    if registering.name == "filter":
        return CallShape(1, ("autoescape",) if "needs_autoescape" in options else ())
    count = ("takes_context" in options) + (registering.name == "simple_block_tag")
    return None if registering.name == "tag" else CallShape(count)


def _builtins(reading: "Reading") -> None:
    for _, value in reading.bindings("builtins"):
        for item in value.items():
            reading.add(item, Offer(PRELOAD, None, reading.text(item)))


RECOGNISERS: Final = (
    Recogniser(
        family="python",
        signs=(b"django.shortcuts", b"django.template", b"from django import"),
        pattern=rb"render|[tT]emplate",
        kinds=(TEMPLATE, RELAY),
        read=_rendering,
    ),
    Recogniser(
        family="python",
        signs=(b"template_name", b"_template =", b"assertTemplate"),
        pattern=rb"(?:%b) *[=:]|assertTemplate|get_template_names" % "|".join(_ATTRIBUTES).encode(),
        kinds=(TEMPLATE, RELAY),
        read=_named_templates,
    ),
    Recogniser(
        family="python",
        signs=(b"Library(", b"@register."),
        pattern=rb"\.(?:filter|\w*tag)\b",
        kinds=(offer_of(FILTER), offer_of(TAG), TEMPLATE, RELAY),
        read=_functions,
    ),
    Recogniser(family="python", signs=(b"DjangoTemplates",), kinds=(PRELOAD,), read=_builtins),
)
