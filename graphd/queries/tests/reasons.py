"""Why a test is listed, in words."""

from typing import Final

from graphd.queries.tests.reach import Path
from graphd.queries.tests.scoring import Candidate
from graphd.queries.tests.words import words_of

_STEPS_SPELLED_OUT: Final = 3
_RARE_PHRASE: Final = 0.7
_PREFER_RESOLVED: Final = 0.3
"""A resolved path is the one told if it has this share of the surest one's weight."""


def reason(candidate: Candidate, resolved: Path | None) -> str:
    path = candidate.path
    if resolved is not None and (resolved.weight >= path.weight * _PREFER_RESOLVED or path.is_only_an_import):
        path = resolved
    if not path.length:
        return "is itself changed"
    if path.length == 1:
        return _step_in_words(path)
    return _path_in_words(path) + _hint(candidate)


def _path_in_words(path: Path) -> str:
    """A long path is cut to its first step, its length and its weakest step."""
    *steps, change = path.steps()
    if len(steps) <= _STEPS_SPELLED_OUT:
        return ", which ".join(map(_step_in_words, steps))
    first, *rest = steps
    weak = [step for step in rest if step.way is not None and step.way.is_weak]
    reaches = "may reach" if weak else "reaches"
    text = f"{_step_in_words(first)}, which {reaches} {_name(change)} in {len(rest)} steps"
    if weak:
        weakest = min(weak, key=_own_weight)
        text += f" ({_name(weakest)} {_step_in_words(weakest)})"
    return text


def _own_weight(step: Path) -> float:
    """The weight of a path's first step alone."""
    return step.weight / step.via.weight if step.via else 1.0


def _name(path: Path) -> str:
    return path.symbol.dotted_name or path.symbol.path


def _step_in_words(step: Path) -> str:
    return "" if step.way is None or step.via is None else step.way.wording.format(_name(step.via))


def _hint(candidate: Candidate) -> str:
    """The best of what else speaks for it."""
    signs, name = candidate.signs, words_of(candidate.path.origin.name)
    if signs.spells_operator:
        return "; uses a matching operator or built-in"
    if name and set(name) <= set(candidate.words.title):
        return "; has a like name"
    return "; has a string in common with it" if signs.has_phrase > _RARE_PHRASE else ""
