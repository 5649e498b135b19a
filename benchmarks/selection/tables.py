"""The three tables of `graphd/queries/tests/weights.py` as one flat row, and back as source text."""

from graphd.queries.tests.weights import SIGN_WEIGHTS, WAY_BIASES, WORD_WEIGHTS, Signs, WordWeights

Row = dict[str, float]
"""Weights, or the values that they multiply, by the keys below."""


def sign_key(sign: str) -> str:
    return f"sign.{sign}"


def word_key(change_part: str, test_part: str) -> str:
    return f"word.{change_part}.{test_part}"


def bias_key(way: str) -> str:
    return f"bias.{way}"


def present_weights() -> Row:
    weights = {sign_key(sign): weight for sign, weight in SIGN_WEIGHTS._asdict().items()}
    for change_part, by_test_part in WORD_WEIGHTS.items():
        weights |= {word_key(change_part, test_part): weight for test_part, weight in by_test_part._asdict().items()}
    return weights | {bias_key(way): bias for way, bias in WAY_BIASES.items()}


def as_source(weights: Row) -> list[str]:
    """The statement that defines each table."""
    signs = [f"{sign}={weights[sign_key(sign)]}" for sign in Signs._fields]
    words = []
    for change_part in WORD_WEIGHTS:
        fields = ", ".join(f"{part}={weights[word_key(change_part, part)]}" for part in WordWeights._fields)
        words.append(f'"{change_part}": WordWeights({fields})')
    biases = [f'"{way}": {weights[bias_key(way)]}' for way in WAY_BIASES]
    return [
        _statement("SIGN_WEIGHTS: Final = Signs(", signs, ")"),
        _statement("WORD_WEIGHTS: Final = {", words, "}"),
        _statement("WAY_BIASES: Final = {", biases, "}"),
    ]


def _statement(opening: str, entries: list[str], closing: str) -> str:
    return "\n".join([opening, *(f"    {entry}," for entry in entries), closing])
