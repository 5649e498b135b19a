"""Records the fields that forms, serializers, admins and views list."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Defined, Expr, Member, This, either
from graphd.facts.names import words
from graphd.frameworks.django.models.declarations import assigned, options_of_meta
from graphd.frameworks.django.models.queries import use_paths
from graphd.frameworks.django.models.vocabulary import ATTRIBUTE, FIELD, LISTED, SERVED_MODEL
from graphd.languages.kit import READ, child, field_parts, parts
from graphd.languages.python.arguments import by_keyword, by_position, content_of, strings_in
from graphd.languages.python.guards import PROBE
from graphd.languages.python.names import last_name
from graphd.languages.python.plugins import CallSite, ClassBody
from graphd.languages.python.state import Context, Unfinished

_OF_A_CLASS: Final = {
    **dict.fromkeys(("fields", "list_display", "list_display_links", "readonly_fields", "actions"), (LISTED, READ)),
    **dict.fromkeys(
        words(
            b"search_fields list_filter list_editable list_select_related raw_id_fields autocomplete_fields"
            b" date_hierarchy filter_horizontal filter_vertical radio_fields prepopulated_fields ordering fk_name"
            b" slug_field date_field ordering_fields filterset_fields lookup_field"
        ),
        (FIELD, READ),
    ),
    "exclude": (FIELD, PROBE),
}
"""For each option, how its names are found. A probe is one that is passed over in silence if it is missing."""
_OF_META: Final = {
    "fields": (LISTED, READ),
    **dict.fromkeys(
        words(b"exclude read_only_fields extra_kwargs widgets labels help_texts error_messages field_classes"),
        (LISTED, PROBE),
    ),
}
_NAMING_A_MODEL: Final = ("model", "queryset")


class _Classes(Unfinished):
    """An admin may be registered for its model below its class."""

    def __init__(self) -> None:
        self.bodies: list[ClassBody] = []
        self.registered: dict[int, list[Expr]] = {}

    def finish(self, context: Context) -> None:
        for body in self.bodies:
            _record(context, body, self.registered.get(body.definition, []))


def read_options(context: Context, body: ClassBody) -> None:
    names = body.scope.names.keys()
    if "Meta" in names or body.decorators or not (names.isdisjoint(_OF_A_CLASS) and names.isdisjoint(_NAMING_A_MODEL)):
        _Classes.of(context).bodies.append(body)


def register(context: Context, site: CallSite) -> None:
    """`admin.site.register(Order, OrderAdmin)`."""
    admin = site.values[1] if len(site.values) == 2 else None
    if isinstance(admin, Defined) and context.source.endswith(b"site.register", 0, site.function.end_byte):
        _Classes.of(context).registered.setdefault(admin.index, []).append(site.values[0])


def _record(context: Context, body: ClassBody, registered: list[Expr]) -> None:
    own, meta, itself = assigned(context, body.fields), options_of_meta(context, body), This(body.definition)
    models = [*registered, *_registered_by_decorators(context, body)]
    models += [Member(itself, name) for name in _NAMING_A_MODEL if name in own and own[name].type != "none"]
    if "model" in meta:
        models.append(Member(body.scope.names["Meta"], "model"))
    if models:
        context.facts.define(SERVED_MODEL, "field", body.definition, 0, either(*models))
    elif not any(origin.startswith(("django", "rest_framework")) for origin in context.state.origins.values()):
        return  # or else a base in another file may have the model
    model = Member(itself, SERVED_MODEL)
    for written, known in ((own, _OF_A_CLASS), (meta, _OF_META)):
        for option in filter(known.__contains__, written):
            way, usage = known[option]
            use_paths(context, strings_in(written[option]), itself if way == LISTED else model, body.scope, usage, way)
    for option in ("fieldsets", "add_fieldsets"):
        use_paths(context, _in_fieldsets(context, own.get(option)), itself, body.scope, way=LISTED)
    for call in (value for value in own.values() if value.type == "call" and meta):
        options = by_keyword(context, field_parts(call, "arguments"))
        use_paths(context, strings_in(options.get("source")), model, body.scope, way=ATTRIBUTE)
        use_paths(context, strings_in(options.get("field_name")), model, body.scope)


def _registered_by_decorators(context: Context, body: ClassBody) -> list[Expr]:
    calls = (part for decorator in body.decorators for part in parts(decorator) if part.type == "call")
    registering = (call for call in calls if last_name(context, call.named_children[0]) == "register")
    listed = [model for call in registering for model in by_position(field_parts(call, "arguments"))]
    with context.facts.uses.muted():
        return [context.visit(model, body.scope) for model in listed if model.type in ("identifier", "attribute")]


def _in_fieldsets(context: Context, fieldsets: Node | None) -> list[Node]:
    found: list[Node] = []
    waiting = [] if fieldsets is None else [fieldsets]
    for node in waiting:
        if node.type != "pair":
            waiting += parts(node)
        elif context.text(content_of(child(node, "key"))) == "fields":
            found += strings_in(child(node, "value"))
    return found
