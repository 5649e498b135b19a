"""The `html` format: an impact or a diff's answer as one page that loads nothing from elsewhere."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from graphd.protocol.methods.impact import Changes, Impact
from graphd.render.page import sections
from graphd.render.page.drawing import Column, change_columns, impact_columns
from graphd.render.page.markup import Html, prose, script_data, tag
from graphd.render.page.sections import Section
from graphd.render.page.verdict import change_notices, impact_notices, verdict
from graphd.render.words import counted, first_of, short_name, told_changes

_SCRIPTS = ("elements.js", "lists.js", "tree.js", "trail.js", "graph.js", "main.js")
"""They share one scope, and each uses only those before it."""


def render_changes(answer: Changes) -> str:
    faults = [*answer["broken"], *answer["suspects"]]
    parts = [
        sections.broken(answer),
        sections.suspects(answer),
        sections.dependents(answer),
        sections.tests(answer),
        sections.untested(answer),
        sections.changed_symbols(answer),
        sections.possible_uses(answer, faults),
        sections.mentions(answer, faults),
        sections.exposed(answer),
        sections.importers(answer),
        sections.changed_files(answer),
    ]
    files = answer["file_changes"]
    subject = f"changes: {counted(told_changes(answer)[1], 'symbol')} in {counted(len(files), 'file')}"
    return _page(answer, subject, change_notices(answer), parts if files else [], change_columns(answer))


def render_impact(answer: Impact) -> str:
    parts = [
        sections.dependents(answer),
        sections.tests(answer),
        sections.possible_uses(answer),
        sections.mentions(answer),
        sections.exposed(answer),
        sections.importers(answer),
        sections.asked_about(answer),
    ]
    names = [short_name(symbol["id"]) for symbol in answer["symbols"]]
    subject = f"impact: {first_of(names, 'symbol')}" if names else "impact"
    shown = parts if answer["symbol_count"] else []
    return _page(answer, subject, impact_notices(answer), shown, impact_columns(answer))


def _page(
    answer: Changes | Impact, subject: str, notices: Iterable[Html], parts: Sequence[Section], columns: list[Column]
) -> str:
    parts = [part for part in parts if part.body]
    style, script = _asset("page.css"), Html("\n".join(map(_asset, _SCRIPTS)))
    policy = f"default-src 'none'; base-uri 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", f"{answer['risk']} - graphd {subject}"),
        tag("style", style),
    )
    data = {"columns": columns, "commands": answer.get("commands", [])}
    body = tag(
        "body",
        verdict(answer, subject),
        *notices,
        _contents(parts) if parts else "",
        tag("main", *map(_section, parts)),
        tag("script", script_data(data), type="application/json", id="data"),
        tag("script", script, type="module"),
    )
    # As ASCII it reads the same whatever encoding a shell or a server takes it for.
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n".encode("ascii", "xmlcharrefreplace").decode()


def _contents(parts: Sequence[Section]) -> Html:
    linked = [part for part in parts if not part.is_minor]
    links = [tag(f"a.{one.tone}", one.title, " ", tag("b", f"{one.total:,}"), href=f"#{one.key}") for one in linked]
    search = tag("input", type="search", id="search", placeholder="Search  /", aria_label="Search", hidden="")
    return tag("nav", tag("div.links", *links), search, tag("p", id="found", role="status"))


def _section(part: Section) -> Html:
    heading = tag("h2", part.title, " ", tag("span.count", f"{part.total:,}"))
    hint = tag("p.hint", prose(part.hint)) if part.hint else ""
    return tag(f"section.{part.tone}", tag("div.heading", heading, hint), part.body, id=part.key)


def _asset(name: str) -> Html:
    """It must be ASCII, since the page writes any other character as an entity."""
    return Html(Path(__file__).with_name(name).read_text("ascii"))


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
