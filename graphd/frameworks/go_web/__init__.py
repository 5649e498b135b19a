"""Go's web libraries: net/http, chi, gin, echo, gorilla/mux and httprouter, and the standard templates."""

from typing import Final

from graphd.frameworks.framework import Framework
from graphd.frameworks.go_web import clients, libraries, routes, templates

GO_WEB: Final = Framework(
    name="Go's web libraries",
    styles=libraries.STYLES,
    recognisers=(routes.RECOGNISER, clients.RECOGNISER, *templates.RECOGNISERS),
    conventions=(templates.Parsed(), templates.NAMED),
)
