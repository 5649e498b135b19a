"""Every number of the test ranking that is fitted to recorded test runs.

A test's score is the sum of its signs, each times its weight. `python -m benchmarks.selection.fit` fits new weights
and prints the three tables in this form. docs/tests.md has the method, and where the present values come from.
"""

from typing import Final, NamedTuple


class Signs(NamedTuple):
    """What speaks for a test, besides the words that it shares with the change and the kinds of step on its path."""

    surest_way: float = 0
    """The weight of its surest path to the change, on a logarithmic scale like the next two."""
    all_ways: float = 0
    """The weights of all its paths to the change, added up."""
    way_to_class: float = 0
    """The same for its paths to the class of the change."""
    length: float = 0
    """A longer test runs more."""
    spells_operator: float = 0
    """The change is a special method, and the test has its operator or built-in."""
    has_phrase: float = 0
    """The test has a string of the change, such as an error message."""
    expects_failure: float = 0
    """The change is about a failure, and the test expects one."""
    title_share: float = 0
    """How much of its title is in the changed symbol's name."""


class WordWeights(NamedTuple):
    """What a shared word counts for, by where the test has it. The fields are those of `words.TestWords`."""

    title: float
    place: float
    body: float
    setting: float


SIGN_WEIGHTS: Final = Signs(
    surest_way=0.25,
    all_ways=0.1,
    way_to_class=0.4,
    length=0.3,
    spells_operator=3.6,
    has_phrase=2.3,
    expects_failure=2.0,
    title_share=2.0,
)

WORD_WEIGHTS: Final = {
    "name": WordWeights(title=0.3, place=0.2, body=2.1, setting=0.6),
    "scope": WordWeights(title=0.8, place=1.1, body=1.1, setting=0.7),
    "module": WordWeights(title=0.2, place=1.9, body=0.1, setting=1.4),
    "body": WordWeights(title=1.4, place=0.5, body=0.7, setting=0.0),
    "callers": WordWeights(title=0.8, place=1.1, body=0.6, setting=0.0),
}
"""By where the change has the word. The keys are the fields of `words.ChangeWords`."""

WAY_BIASES: Final = {
    "mentions": -1.5,
    "inherits": -1.5,
    "dispatches": -0.2,
    "overrides": -1.0,
    "takes": 0.6,
    "probably_calls": 0.3,
    "possibly_calls": -0.6,
    "possibly_uses": -1.2,
    "set_up": -0.4,
    "in_suite": 0.9,
    "encloses": 0.8,
    "has_hook": -0.8,
    "has_stand_in": -0.6,
    "has_method": -0.9,
    "quoting": -0.8,
    "named_after": -1.0,
    "registers": -0.5,
}
"""What each step of a test's path adds, by the name of its `evidence.Way`. The other ways, such as calls, add 0."""
