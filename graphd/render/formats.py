"""An answer in any of its formats. Each renderer is imported only when it is asked for."""

from collections.abc import Mapping

from graphd.protocol.declarations import AnswerT, Method, load
from graphd.protocol.errors import GraphdError


def render(method: Method[AnswerT], answer: AnswerT, format: str, colour: bool = False) -> str:
    """`answer` as lines that each end in a newline."""
    if format not in method.formats:
        raise GraphdError("bad_request", f"format must be one of {', '.join(method.formats)} for {method.name}")
    if format == "text":
        from graphd.render.text import render_text

        return render_text(method, answer, colour)
    if format in method.reports:
        report: str = load(method.reports[format].renderer)(answer)
        return report
    return render_data(method.name, answer, format)


def render_data(name: str, answer: Mapping[str, object], format: str) -> str:
    """`toon`, `gcx` or `json`, which can hold any map."""
    if format == "toon":
        from graphd.render.toon import render_toon

        return render_toon(answer)
    if format == "gcx":
        from graphd.render.gcx import render_gcx

        return render_gcx(name, answer)
    import json

    return json.dumps(answer) + "\n"
