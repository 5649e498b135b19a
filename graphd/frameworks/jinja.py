"""Jinja, on its own or through Flask or Starlette: the code that renders a template, or registers a function for it."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr
from graphd.facts.sites import CallShape
from graphd.facts.wires import RELAY, Ask, Offer, Text
from graphd.frameworks import template_functions, template_syntax, template_urls
from graphd.frameworks.framework import Framework
from graphd.frameworks.static_files import StaticFiles
from graphd.frameworks.template_functions import FILTER, GLOBAL, TEST, offer_of
from graphd.frameworks.templates import TEMPLATE
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_RENDERING: Final = (
    "render_template",
    "stream_template",
    "get_template",
    "select_template",
    "get_or_select_template",
    "get_template_attribute",
    "TemplateResponse",
)
_NAMES: Final = ("template_name_or_list", "template_name", "template", "name", "names")
_TABLES: Final = {"filters": FILTER, "tests": TEST, "globals": GLOBAL}
_REGISTERING: Final = {
    f"{prefix}template_{table[:-1]}": kind for table, kind in _TABLES.items() for prefix in ("", "app_")
}
_ENTRY: Final = re.compile(rb"""(filters|tests|globals)\[["'](\w+)["']\] *= *([\w.]+)""")
"""Of an environment's table, or of a local one that is then added to it."""


def ask_for_templates(reading: "Reading", names: "Term | None") -> None:
    """Of a list, the first that exists is taken, so any one may be missing."""
    items = names.items() if names else []
    is_a_list = names is not None and names.value.is_list and len(items) > 1
    for item in items if is_a_list or (names and names.value.is_list) else filter(None, [names]):
        for text in reading.texts(item):
            if text != (None,):
                reading.relay(item, Ask(TEMPLATE, text, is_optional=is_a_list))


def _rendering(reading: "Reading") -> None:
    for call in reading.calls(*_RENDERING):
        # Starlette takes the request first, or else not at all.
        is_second = call.name == "TemplateResponse" and any(one.name == "request" for one in call.arguments[:1])
        is_ours = not (call.receiver or call.origin) or (call.receiver and call.receiver.name in ("self", "cls"))
        if not (is_ours or call.origin.startswith("django.")):
            ask_for_templates(reading, call.argument(int(is_second), *_NAMES))


def _functions(reading: "Reading") -> None:
    def offer(at: "Term", kind: str, name: Text, function: Expr) -> None:
        reading.add(at, Offer(offer_of(kind), function, name, shape=CallShape(int(kind == FILTER))))

    for marker, index in reading.markers(*_REGISTERING):
        name = reading.text(marker.argument(0, "name")) or (reading.facts[index].name,)
        offer(marker, _REGISTERING[marker.name], name, Defined(index))
    for call in reading.calls(*(f"add_{name}" for name in _REGISTERING)):
        if (function := call.argument(0, "f")) and (kind := _REGISTERING.get(call.name.removeprefix("add_"))):
            offer(call, kind, reading.text(call.argument(1, "name")) or (function.name,), _function(function))
    for call in reading.calls("update"):
        if call.receiver and (kind := _TABLES.get(call.receiver.name)):
            for table in (call, *(argument.assigned for argument in call.arguments)):
                for key, value in table.keywords.items():
                    offer(value, kind, (key,), _function(value))
    for entry in _ENTRY.finditer(reading.source):
        node = reading.root.named_descendant_for_byte_range(*entry.span(3))
        if node is not None and node.byte_range == entry.span(3):
            value, kind, name = reading.term(node), _TABLES[entry[1].decode()], (entry[2].decode(),)
            if reading.source.startswith(b"(", entry.end()):  # what makes the function stands for it
                maker = reading.call_of(node.named_children[-1] if node.named_children else node)
                reading.add(value, Offer(offer_of(kind), maker.target if maker else None, name))
            else:
                offer(value, kind, name, _function(value))


def _function(term: "Term") -> Expr:
    return None if term.value.is_call or not term.value.name else term.subject


JINJA: Final = Framework(
    name="Jinja",
    conventions=(*template_functions.CONVENTIONS, StaticFiles()),
    recognisers=(
        template_syntax.RECOGNISER,
        template_urls.RECOGNISER,
        Recogniser(
            family="python",
            signs=(b"_template", b"TemplateResponse"),
            pattern=rb"(?:render|stream|get|select)_template(?:_attribute)?\(|TemplateResponse\(",
            kinds=(TEMPLATE, RELAY),
            read=_rendering,
        ),
        Recogniser(
            family="python",
            signs=(b"template_", b".filters", b".globals", b".tests["),
            pattern=rb"template_(?:filter|test|global)\(|(?:nv|nvironment)\.(?:filters|tests|globals)(?:\[|\.update\()",
            kinds=tuple(map(offer_of, _TABLES.values())),
            read=_functions,
        ),
    ),
)
