"""Answers as text for people and agents. A renderer sees the answer's map and nothing else."""

from graphd.protocol.errors import GraphdError
from graphd.protocol.messages import Answer

FORMATS = ("text", "json", "toon", "gcx", "markdown")


def formats_of(method: str) -> tuple[str, ...]:
    return tuple(name for name in FORMATS if name != "markdown" or method == "detect_changes")


def parameters_for(method: str, format: str) -> dict[str, bool]:
    """What a request must ask for, so that its answer has all that the format shows."""
    return {"tests": True} if (method, format) == ("detect_changes", "markdown") else {}


def render(method: str, answer: Answer, format: str, colour: bool = False) -> str:
    """`answer` as lines that each end in a newline. Each renderer is imported only when it is asked for."""
    if format not in formats_of(method):
        raise GraphdError("bad_request", f"format must be one of {', '.join(formats_of(method))} for {method}")
    if format == "text":
        from graphd.render.text import render_text

        return render_text(method, answer, colour)
    if format == "toon":
        from graphd.render.toon import render_toon

        return render_toon(answer)
    if format == "gcx":
        from graphd.render.gcx import render_gcx

        return render_gcx(method, answer)
    if format == "markdown":
        from graphd.render.markdown import render_markdown

        return render_markdown(answer)
    import json

    return json.dumps(answer) + "\n"
