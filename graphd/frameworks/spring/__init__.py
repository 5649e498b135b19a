"""Spring. It is read through terms and facts alone, so it serves any language of the family that has a notation."""

from typing import Final

from graphd.frameworks.framework import Framework
from graphd.frameworks.spring import beans, clients, events, mappings, queries, views

SPRING: Final = Framework(
    name="Spring",
    styles=(mappings.STYLE,),
    file_routes=(mappings.ROUTES,),
    recognisers=(
        mappings.RECOGNISER,
        *views.RECOGNISERS,
        clients.RECOGNISER,
        beans.RECOGNISER,
        events.RECOGNISER,
        *queries.RECOGNISERS,
    ),
    conventions=(views.Views(), views.Fragments(), mappings.ADVISERS, beans.BEANS, events.EVENTS, queries.PROPERTIES),
)
