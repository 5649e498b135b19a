"""How Django writes paths, and which methods of a view's class it runs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Final

from graphd.frameworks.routing.files import settings
from graphd.frameworks.routing.styles import SEGMENT, Parameter, PathStyle, Piece, as_regex, with_parameters
from graphd.graph import Graph
from graphd.graph.wires import known_strings

CONVERTER: Final = "django converter"
"""The name of a `Setting` whose value is a converter's name, and which is about its regular expression."""

_CONVERTERS: Final = {"int": "[0-9]+", "slug": "[-a-zA-Z0-9_]+", "uuid": "[0-9a-f-]{36}", "path": ".+"}
_FOR_ALL_VERBS: Final = """
    setup dispatch get_context_data get_template_names render_to_response get_queryset get_object get_form
    get_form_class get_form_kwargs get_initial get_redirect_url get_paginate_by test_func has_permission
    handle_no_permission initial finalize_response handle_exception get_permissions check_permissions
    check_object_permissions get_authenticators get_throttles get_serializer get_serializer_class
    get_serializer_context filter_queryset
"""
_HOOKS: Final = {
    **dict.fromkeys(_FOR_ALL_VERBS.split(), ()),
    **dict.fromkeys(("form_valid", "form_invalid", "get_success_url"), ("POST", "PUT", "DELETE")),
    **dict.fromkeys(("paginate_queryset", "get_paginated_response"), ("GET",)),
    "perform_create": ("POST",),
    "perform_update": ("PUT", "PATCH"),
    "update": ("PUT", "PATCH"),
    "perform_destroy": ("DELETE",),
}
"""Those of the generic views, and of REST framework's."""


def _reader(converters: Mapping[str, str]) -> Callable[[str], Piece]:
    return with_parameters(
        r"<(?:([^>:]+):)?([^>]+)>", lambda found: Parameter(found[2], converters.get(found[1], SEGMENT))
    )


def _with_own_converters(graph: Graph) -> Callable[[str], Piece]:
    own = {
        name: regex
        for file, _, setting in settings(graph)
        if setting.name == CONVERTER
        for name in known_strings(graph, file, setting.value)
        for regex in known_strings(graph, file, (setting.about,))
    }
    return _reader(_CONVERTERS | own)


PATH: Final = PathStyle(
    name="django",
    read=_reader(_CONVERTERS),
    read_in=_with_own_converters,
    first_wins=True,
    last_slash="appended",
    hooks=_HOOKS,
)
REGEX: Final = replace(PATH, name="django regex", read=as_regex, read_in=None, family=PATH.name)
