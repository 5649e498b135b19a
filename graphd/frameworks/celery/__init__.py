"""Celery."""

from typing import Final

from graphd.facts.plugin import Plugin
from graphd.frameworks.framework import Framework

_PLUGIN: Final = Plugin(language="python", reading=f"{__name__}.reading")

CELERY: Final = Framework(name="Celery", plugins=(_PLUGIN,))
