"""Django."""

from typing import Final

from graphd.frameworks.django import models, templates, urls
from graphd.frameworks.framework import Framework

DJANGO: Final = Framework(
    name="Django",
    recognisers=(*urls.RECOGNISERS, *templates.RECOGNISERS),
    plugins=(models.PLUGIN,),
    styles=urls.STYLES,
)
