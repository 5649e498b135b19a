"""Fits the weights by logistic regression on pairs of tests: one that runs a function, and one that does not.

The difference of the two scores is the logarithm of the odds that the right one of the pair runs the function. Pairs
are used because only the order within one answer matters, and not how many tests run the function.
"""

import random
from collections.abc import Iterable, Iterator

from benchmarks.daemons import BenchmarkError
from benchmarks.selection.signs import Question, row_of
from benchmarks.selection.tables import Row, present_weights

PAIRS_PER_FUNCTION = 100
"""The same for every function, so that one that many tests run counts no more than another."""
WEIGHT_VARIANCE = 10.0
"""Of the normal prior that holds a weight near 0 where few functions speak of it."""
DECIMALS = 2


def fit(questions: Iterable[Question], seed: int) -> Row:
    """A weight that the pairs say nothing of keeps its present value."""
    try:
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
    except ModuleNotFoundError as error:
        raise BenchmarkError("the fit needs scikit-learn; install it with `pip install -e '.[fit]'`") from error
    generator = random.Random(seed)
    rows: list[Row] = []
    labels: list[bool] = []
    for question in questions:
        for running, other in _pairs(question, generator):
            # A classifier needs both classes, so every second pair is turned round.
            is_running_first = len(rows) % 2 == 0
            rows.append(_difference(running, other) if is_running_first else _difference(other, running))
            labels.append(is_running_first)
    if not any(rows):
        raise BenchmarkError("no function has both a candidate test that runs it and one that does not")
    vectorizer = DictVectorizer(sparse=False)
    model = LogisticRegression(C=WEIGHT_VARIANCE / PAIRS_PER_FUNCTION, fit_intercept=False, solver="newton-cholesky")
    model.fit(vectorizer.fit_transform(rows), labels)
    [coefficients] = model.coef_.tolist()
    fitted = zip(vectorizer.feature_names_, coefficients, strict=True)
    return present_weights() | {key: round(weight, DECIMALS) for key, weight in fitted}


def _pairs(question: Question, generator: random.Random) -> Iterator[tuple[Row, Row]]:
    candidates = sorted(question.candidates, key=lambda candidate: candidate.path.symbol.id)
    running = [candidate for candidate in candidates if question.is_run_by(candidate)]
    others = [candidate for candidate in candidates if not question.is_run_by(candidate)]
    if running and others:
        for _ in range(PAIRS_PER_FUNCTION):
            yield row_of(generator.choice(running)), row_of(generator.choice(others))


def _difference(first: Row, second: Row) -> Row:
    """Without the keys in which the two are alike."""
    differences = {key: first.get(key, 0.0) - second.get(key, 0.0) for key in first | second}
    return {key: difference for key, difference in differences.items() if difference}
