"""Why a test is listed, in words."""

from typing import Final

from graphd.queries.tests.reach import Path
from graphd.queries.tests.scoring import Candidate
from graphd.queries.tests.words import words_of

_STEPS_SPELLED_OUT: Final = 3
_RARE: Final = 0.7
_PREFER_RESOLVED: Final = 0.3
"""A resolved path is the one told if it has this share of the surest one's weight."""


def reason(candidate: Candidate, resolved: Path | None) -> str:
    path = candidate.path
    if resolved is not None and (resolved.weight >= path.weight * _PREFER_RESOLVED or path.is_only_an_import):
        path = resolved
    if not path.length:
        return "is itself changed"
    steps = list(path.steps())[:-1]
    if len(steps) <= _STEPS_SPELLED_OUT:
        told = ", which ".join(map(_told, steps))
    else:
        weak = [step for step in steps[1:] if step.way is not None and step.way.is_weak]
        reaches = "may reach" if weak else "reaches"
        told = f"{_told(path)}, which {reaches} {_name(steps[-1].via or path)} in {len(steps) - 1} steps"
        if weak:
            weakest = min(weak, key=lambda step: step.weight / (step.via or step).weight)
            told += f" ({_name(weakest)} {_told(weakest)})"
    return told if path.length == 1 else told + _hint(candidate)


def _name(path: Path) -> str:
    return path.symbol.dotted_name or path.symbol.path


def _told(step: Path) -> str:
    return "" if step.way is None or step.via is None else step.way.wording.format(_name(step.via))


def _hint(candidate: Candidate) -> str:
    """The best of what else speaks for it."""
    signs, name = candidate.signs, words_of(candidate.path.origin.name)
    if signs.spells_operator:
        return "; uses a matching operator or built-in"
    if name and set(name) <= set(candidate.words.title):
        return "; has a like name"
    return "; has a string in common with it" if signs.has_phrase > _RARE else ""
