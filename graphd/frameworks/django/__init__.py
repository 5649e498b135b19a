"""Django."""

from typing import Final

from graphd.frameworks.django import admin, commands, generic_views, models, paths, rest, signals, templates, urls
from graphd.frameworks.framework import Framework

DJANGO: Final = Framework(
    name="Django",
    recognisers=(
        *urls.RECOGNISERS,
        *rest.RECOGNISERS,
        *templates.RECOGNISERS,
        *signals.RECOGNISERS,
        commands.RECOGNISER,
        admin.RECOGNISER,
        generic_views.RECOGNISER,
    ),
    plugins=(models.PLUGIN,),
    styles=(paths.PATH, paths.REGEX, admin.STYLE, *rest.STYLES),
    conventions=(*signals.CONVENTIONS, commands.Commands(), generic_views.DefaultTemplates()),
)
