"""The template that a generic view renders if it names none, such as `shop/book_list.html` for a list of `Book`s."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Call, Expr, First, Lookup, Member
from graphd.facts.resources import TEMPLATE_PATH
from graphd.facts.wires import Ask, Wire
from graphd.frameworks.routing.handlers import lineage_names
from graphd.frameworks.templates import templates_named
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target
from graphd.graph.resolve import lineage
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_KIND: Final = "default_template"
_SUFFIXES: Final = {
    "CreateView": "_form",
    "UpdateView": "_form",
    "DeleteView": "_confirm_delete",
    "DetailView": "_detail",
    "DateDetailView": "_detail",
    "ListView": "_list",
    "ArchiveIndexView": "_archive",
    **{f"{span}ArchiveView": f"_archive_{span.lower()}" for span in ("Year", "Month", "Week", "Day")},
    "TodayArchiveView": "_archive_day",
}
_STRING: Final = re.compile(rb"""= *["']([\w.-]*)["']\s*(?:#.*)?\Z""")


class DefaultTemplates(Convention):
    kind = _KIND
    edge = "renders"
    homes = TEMPLATE_PATH
    leads_to_files = True

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        names = _default_names(graph, file.symbols[wire.holder])
        return [Target(symbol, name) for name in names for symbol in templates_named(graph, file.path, name)]

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A view that has come to name its template lacks nothing."""
        name = next(_default_names(graph, file.symbols[wire.holder]), None)
        return f"This view renders `{name}`, and there is no such template now." if name else "", False


def _default_names(graph: Graph, view: Symbol) -> Iterator[str]:
    from graphd.frameworks.django.models.registry import app_label  # it brings in Python's layout

    if not view.is_class or _attribute(graph, view, "template_name") or _attribute(graph, view, "get_template_names"):
        return
    bases = lineage_names(graph, view)
    suffix = next((suffix for base, suffix in _SUFFIXES.items() if base in bases), None)
    if suffix and (own := _attribute(graph, view, "template_name_suffix")):
        written = _STRING.search(graph.code_of(own))
        suffix = written[1].decode() if written else None
    source = _attribute(graph, view, "queryset") or _attribute(graph, view, "model")
    if suffix is not None and source is not None:
        for model in _classes_at_the_root(graph, source.file, graph.detail(source).value):
            yield f"{app_label(graph, model.path)}/{model.name.lower()}{suffix}.html"


def _attribute(graph: Graph, view: Symbol, name: str) -> Symbol | None:
    """Of the repository's own classes."""
    ancestors = (one for one in lineage.of(graph, view).ancestors if not one.file.is_library)
    return next((member for one in ancestors for member in one.members.get(name, ())), None)


def _classes_at_the_root(graph: Graph, file: SourceFile, value: Expr) -> list[Symbol]:
    """`Book`, for `models.Book` and for `Book.objects.filter(...)`."""
    value = value.options[-1] if isinstance(value, First) else value  # ahead of it stands what an enum would make of it
    while value is not None:
        if found := [one for one in definitions_at(graph, file, value) if one.kind == "class"]:
            return found
        value = value.callee if isinstance(value, Call) else value.base if isinstance(value, Member | Lookup) else None
    return []


def _views(reading: "Reading") -> None:
    for index, definition in enumerate(reading.facts.definitions):
        if definition.kind == "class" and definition.detail.bases and (name := reading.name_of(index)):
            reading.add(name, Ask(_KIND))


RECOGNISER: Final = Recogniser(
    family="python",
    signs=(b"View)", b"View,", b"View[", b"View\n", b"View\r"),
    pattern=rb"(?:List|Detail|Create|Update|Delete|Archive|ArchiveIndex)View\b",
    kinds=(_KIND,),
    read=_views,
)
