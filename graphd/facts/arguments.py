"""Which parameter each argument of a call goes to, and what keeps the call from fitting."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Final, Literal, NamedTuple

from graphd.facts.definitions import Parameter
from graphd.facts.sites import CallShape

TRAILING: Final = "{}"
"""The keyword of a block that follows the parentheses, and goes to the last parameter whatever that is called."""


class Misfit(NamedTuple):
    """Something that is wrong with a call whatever its spreads hold."""

    kind: Literal["missing", "too_many", "unknown_keyword", "position_only", "given_twice"]
    name: str = ""
    """Of the parameter or the keyword."""


class Match(NamedTuple):
    parameter_of: list[int | None]
    """The index of each argument's parameter, or None. Positional arguments come first, and then the keywords."""
    misfits: list[Misfit]


def match_arguments(parameters: Sequence[Parameter], shape: CallShape) -> Match:
    """`parameters` are those that the caller passes, so without a receiver that is passed for it."""
    by_position: list[int] = []
    rest = other_keywords = None
    for index, parameter in enumerate(parameters):
        if parameter.passing == "rest":
            rest = index
        elif parameter.passing == "keywords":
            other_keywords = index
        elif parameter.passing != "keyword" and rest is None:
            by_position.append(index)

    left_over = shape.positional - len(by_position)
    parameter_of: list[int | None] = [*by_position[: shape.positional], *[rest] * left_over]
    misfits = [Misfit("too_many")] if left_over > 0 and rest is None else []

    if shape.keywords:
        by_name = {
            parameter.name: index
            for index, parameter in enumerate(parameters)
            if parameter.passing in ("position", "keyword")
        }
        if parameters and shape.keywords[-1] == TRAILING:
            by_name[TRAILING] = len(parameters) - 1
        for keyword in shape.keywords:
            taker = by_name.get(keyword, other_keywords)
            if taker is None:
                positional = (parameter.name for parameter in parameters if parameter.passing == "position_only")
                misfits.append(Misfit("position_only" if keyword in positional else "unknown_keyword", keyword))
            elif taker != other_keywords and taker in parameter_of:
                misfits.append(Misfit("given_twice", keyword))
            parameter_of.append(taker)

    # A spread fills the next positions, as far as the first parameter that is passed by name.
    spread_into = list(takewhile(lambda index: index not in parameter_of, by_position[shape.positional :]))
    for index, parameter in enumerate(parameters):
        if is_required(parameter) and index not in parameter_of:
            may_be_spread = shape.spreads and index in spread_into
            may_be_named = shape.spreads_keywords and parameter.passing != "position_only"
            if not (may_be_spread or may_be_named):
                misfits.append(Misfit("missing", parameter.name))
    return Match(parameter_of, misfits)


def accepts(parameters: Sequence[Parameter], shape: CallShape | None) -> bool:
    """Whether a call of this shape can be right. One whose shape is not known can."""
    return shape is None or not match_arguments(parameters, shape).misfits


def is_required(parameter: Parameter) -> bool:
    return not parameter.optional and parameter.passing not in ("rest", "keywords")
