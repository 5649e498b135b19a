"""The `toon` format: the answer's map, with the relations line as its first key."""

from collections.abc import Mapping
from typing import Any

import toon_format

from graphd.render.words import as_unicode, freshness, label_of


def render_toon(answer: Mapping[str, object]) -> str:
    label = label_of(answer)
    heading = {"relations": freshness(label)} if label else {}
    return toon_format.dumps(_encodable({**heading, **answer})) + "\n"


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return as_unicode(value) if isinstance(value, str) else value
