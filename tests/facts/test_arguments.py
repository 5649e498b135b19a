"""The argument matcher, with Python's own calls as the judge."""

import inspect
import itertools
import random

import pytest

from graphd.facts.arguments import Misfit, accepts, match_arguments
from graphd.facts.definitions import Parameter
from graphd.facts.sites import CallShape

PASSING = {
    inspect.Parameter.POSITIONAL_ONLY: "position_only",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "position",
    inspect.Parameter.VAR_POSITIONAL: "rest",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_KEYWORD: "keywords",
}
NAMES = "abcd"


def parameters_of(function):
    declared = inspect.signature(function).parameters.values()
    return [Parameter(it.name, None, it.default is not it.empty, PASSING[it.kind]) for it in declared]


def random_function(rng):
    while True:
        pieces = [name + rng.choice(["", "=0"]) for name in NAMES[: rng.randrange(5)]]
        for marker in rng.sample(["/", rng.choice(["*", "*rest"])], rng.randrange(3)):
            pieces.insert(rng.randint(0, len(pieces)), marker)
        try:
            return eval(f"lambda {', '.join(pieces + rng.choice([[], [], ['**more']]))}: None")
        except SyntaxError:
            continue


def can_be_called(function, shape):
    """With anything in its spreads."""
    counts = range(shape.positional, shape.positional + (len(NAMES) + 1 if shape.spreads else 1))
    free = [name for name in NAMES if name not in shape.keywords] if shape.spreads_keywords else []
    extras = [extra for size in range(len(free) + 1) for extra in itertools.combinations(free, size)]
    for count, extra in itertools.product(counts, extras):
        try:
            function(*range(count), **dict.fromkeys(shape.keywords + extra))
        except TypeError:
            continue
        return True
    return False


def test_a_call_fits_exactly_when_python_can_make_it():
    rng = random.Random(0)
    verdicts = set()
    for _ in range(4000):
        function = random_function(rng)
        keywords = tuple(rng.sample(NAMES + "z", rng.randrange(3)))
        shape = CallShape(rng.randrange(5), keywords, rng.random() < 0.2, rng.random() < 0.2)
        verdict = accepts(parameters_of(function), shape)
        assert verdict == can_be_called(function, shape), (inspect.signature(function), shape)
        verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("function", "shape", "misfit"),
    [
        (lambda a, b: 0, CallShape(1), Misfit("missing", "b")),
        (lambda a, *, b: 0, CallShape(1, spreads=True), Misfit("missing", "b")),
        (lambda a: 0, CallShape(2), Misfit("too_many")),
        (lambda a=0: 0, CallShape(0, ("b",)), Misfit("unknown_keyword", "b")),
        (lambda a=0, /: 0, CallShape(0, ("a",)), Misfit("position_only", "a")),
        (lambda a: 0, CallShape(1, ("a",)), Misfit("given_twice", "a")),
    ],
)
def test_a_misfit_says_what_is_wrong(function, shape, misfit):
    assert match_arguments(parameters_of(function), shape).misfits == [misfit]


def test_each_argument_is_given_its_parameter():
    parameters = parameters_of(lambda a, *rest, b, **more: 0)
    assert match_arguments(parameters, CallShape(3, ("z", "b"))).parameter_of == [0, 1, 1, 3, 2]
