"""The `toon` format: the answer's map, with the relations line as its first key."""

import toon_format

from graphd.render.words import Answer, freshness


def render_toon(answer: Answer) -> str:
    label = {"relations": freshness(answer)} if "complete" in answer else {}
    return toon_format.dumps(label | answer) + "\n"
