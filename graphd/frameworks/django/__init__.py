"""Django."""

from typing import Final

from graphd.frameworks.django import templates, urls
from graphd.frameworks.framework import Framework

DJANGO: Final = Framework(
    name="Django",
    recognisers=(*urls.RECOGNISERS, *templates.RECOGNISERS),
    styles=urls.STYLES,
)
