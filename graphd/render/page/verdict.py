"""The top of the page: the risk, and every reason not to take the rest as the whole truth."""

from collections.abc import Iterator, Sequence

from graphd.protocol.methods.impact import Affected, Changes, Impact
from graphd.render.page.markup import Html, prose, tag
from graphd.render.words import MISSING_PATHS, counted, relations_line

_TONES = {"NONE": "good", "LOW": "good", "HIGH": "bad", "CRITICAL": "bad"}


def verdict(answer: Affected, subject: str) -> Html:
    reason = answer["risk_reason"]
    tone = _TONES.get(answer["risk"], "warn")
    if tone == "good" and not answer["complete"]:
        tone = "warn"
    return tag(
        "header",
        tag(
            "p.subject",
            tag("span", tag("b", "graphd"), " ", subject),
            tag(f"span.label.{'good' if answer['complete'] else 'warn'}", relations_line(answer)),
        ),
        tag("h1", tag(f"span.risk.{tone}", f"Risk: {answer['risk']}"), " ", prose(reason[:1].upper() + reason[1:])),
    )


def change_notices(answer: Changes) -> Iterator[Html]:
    yield from _notices(answer)
    if unindexed := answer["unindexed_files"]:
        yield _notice("The graph does not hold all that changed.", "Users of these may be missing:", unindexed)
    if worktrees := answer.get("changed_worktrees"):
        yield _notice("This checkout has no changes.", "These other worktrees have:", worktrees)


def impact_notices(answer: Impact) -> Iterator[Html]:
    yield from _notices(answer)
    for miss in answer["unresolved"]:
        advice = "Name one of these:" if miss["candidates"] else "Look for it with `graphd find`."
        yield _notice(f"{miss['id']} did not resolve.", miss.get("reason", advice), miss["candidates"])


def _notices(answer: Affected) -> Iterator[Html]:
    if not answer["complete"]:
        advice = answer.get("recovery_hint") or "Run it again with `--require-fresh`."
        title = f"This page may miss changes: it lags behind {counted(answer['pending_file_count'], 'file')}."
        yield _notice(title, advice, answer["pending_files"])
    if missing := answer.get("missing_paths"):
        yield _notice(f"{MISSING_PATHS.capitalize()}.", "", missing)
    if answer["truncated"]:
        yield _notice("Some lists are cut.", "Raise `--limit` to see every entry.")
    if problems := [f"{problem['file_path']}: {problem['error']}" for problem in answer["problems"]]:
        yield _notice("Some files could not be read.", "Uses may be missing.", problems)
    if unparsed := answer["syntax_errors"]:
        yield _notice("Some files have syntax errors.", "Uses may be missing.", unparsed)


def _notice(title: str, advice: str, names: Sequence[str] = ()) -> Html:
    listed = tag("ul.folding", *(tag("li", tag("code", name)) for name in names)) if names else ""
    return tag("div.notice", tag("p", tag("strong", title), " ", prose(advice)), listed, role="note")
