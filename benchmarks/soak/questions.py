"""What the soak asks. Each query has a share here, or a chance at each checkpoint."""

import random
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

SHARES = {
    "count_impact": 280,
    "symbol_at": 240,
    "references": 200,
    "explain_change_impact": 100,
    "explain_path": 80,
    "dependencies": 60,
    "file_symbols": 35,
    "affected_tests": 3,
    "find_symbols": 2,
}
"""Of a thousand questions about a symbol. The costly ones are rare."""
_OF_THE_WHOLE_GRAPH = {"export_graph": 3 / 8, "dead_code": 1 / 8}
"""The chance at a checkpoint."""
_IMPACT_OPTIONS: list[dict[str, int]] = [
    *[{}] * 4,
    *[{"depth": 1}] * 3,
    *[{"depth": 2, "limit": 3, "offset": 1}] * 2,
    {"tests": True},
]
_DIFF_OPTIONS: list[dict[str, bool]] = [{}, {}, {}, {"tests": True}, {"dead_code": True}, {"dependents": False}]
_DIFFS = [{"scope": "all"}] * 3 + [{"scope": "unstaged"}, {"scope": "staged"}, {"scope": "compare", "base_ref": "main"}]


class Question(NamedTuple):
    method: str
    arguments: tuple[tuple[str, object], ...]

    @property
    def params(self) -> dict[str, Any]:
        return {name: [value] if name == "ids" else value for name, value in self.arguments}


def question(method: str, **params: object) -> Question:
    """`ids` is one id."""
    return Question(method, tuple(params.items()))


def about_a_symbol(root: Path, ids: list[str], rng: random.Random, method: str | None = None) -> Question:
    method = method or rng.choices(list(SHARES), list(SHARES.values()))[0]
    symbol = rng.choice(ids)
    path = symbol.partition("::")[0]
    match method:
        case "explain_change_impact":
            return question(method, ids=symbol, **rng.choice(_IMPACT_OPTIONS))
        case "find_symbols":
            return question(method, query=symbol.rpartition("::")[2] or path)
        case "explain_path":
            return question(method, source=rng.choice(ids), target=symbol)
        case "file_symbols":
            return question(method, path=path)
        case "symbol_at":
            line, column = _place_of_a_word(root / path, rng)
            return question(method, path=path, line=line, column=column)
    return question(method, ids=symbol)


def broad(root: Path, ids: list[str], rng: random.Random, compared: set[str]) -> list[Question]:
    """A method is asked until it has been compared once, so that even a short soak has them all."""
    questions = [question("detect_changes", **rng.choice(_DIFFS), **rng.choice(_DIFF_OPTIONS))]
    if rng.random() < 1 / 8:
        questions.append(question("affected_tests", **rng.choice(_DIFFS)))
    for method, chance in _OF_THE_WHOLE_GRAPH.items():
        if method not in compared or rng.random() < chance:
            questions.append(question(method))
    return questions + [about_a_symbol(root, ids, rng, method) for method in SHARES if method not in compared]


def _place_of_a_word(file: Path, rng: random.Random) -> tuple[int, int]:
    """Its line and column. The file may have gone, and is then asked about all the same."""
    with suppress(OSError):
        text = file.read_text(errors="replace")
        if text and (word := re.compile(r"\b\w").search(text, rng.randrange(len(text)))):
            return text.count("\n", 0, word.start()) + 1, word.start() - text.rfind("\n", 0, word.start())
    return 1, 1
