"""The `toon` format: the answer's map, with the relations line as its first key."""

from typing import Any

import toon_format

from graphd.protocol.messages import Answer
from graphd.render.words import as_unicode, freshness


def render_toon(answer: Answer) -> str:
    label = {"relations": freshness(answer)} if "complete" in answer else {}
    return toon_format.dumps(_encodable(label | answer)) + "\n"


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return as_unicode(value) if isinstance(value, str) else value
