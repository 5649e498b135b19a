"""Proves a refactoring: record every method's answers on a code base before it, and compare them after."""

import argparse
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.daemons import BenchmarkError, awaited_answer, indexed, settle
from benchmarks.scratch import Scratch, scratch_folder
from graphd.client import Client, GraphdError

_VARYING = ("barrier_wait_ms", "generation")
_SHOWN_PER_FIELD = 3


class Edit(NamedTuple):
    path: str
    text: str | None
    """None deletes the file."""


class Question(NamedTuple):
    method: str
    params: dict[str, Any]
    edit: Edit | None = None
    """It is made before the question, and undone after it."""


def draw_questions(client: Client, count: int) -> Iterator[Question]:
    rng = random.Random(0)
    graph = awaited_answer(client, "export_graph")
    symbols = [symbol for symbol in graph["symbols"] if symbol["kind"] != "file"]
    yield Question("export_graph", {})
    yield Question("dead_code", {"limit": 100_000})
    for symbol in rng.choices(symbols, k=count):
        for method in ("explain_change_impact", "references", "dependencies", "count_impact"):
            yield Question(method, {"ids": [symbol["id"]]})
    for symbol in rng.choices(symbols, k=count // 3):
        yield Question("affected_tests", {"ids": [symbol["id"]]})
        yield Question("explain_change_impact", {"ids": [symbol["id"]], "format": rng.choice(["text", "gcx", "toon"])})
        yield Question("find_symbols", {"query": symbol["name"][:8]})
        yield Question("file_symbols", {"path": symbol["file_path"]})
    for edge in rng.choices(graph["edges"], k=count):
        path = edge["source"].partition("::")[0]
        line = _lines(client, path)[edge["line"] - 1]
        column = line.find(re.split(r"[.:/]", edge["target"])[-1]) + 1
        yield Question("symbol_at", {"path": path, "line": edge["line"], "column": column or 1})
    for symbol in rng.choices(symbols, k=count // 3):
        yield Question("detect_changes", {"dead_code": True, "depth": 2}, _draw_edit(rng, client, symbol))


def _lines(client: Client, path: str) -> list[str]:
    return Path(client.root, path).read_text(errors="replace").split("\n")


def _draw_edit(rng: random.Random, client: Client, symbol: dict[str, Any]) -> Edit:
    """Deletes the symbol or its file, renames it, or drops its parameters."""
    path, name, lines = symbol["file_path"], symbol["name"], _lines(client, symbol["file_path"])
    own = slice(symbol["start_line"] - 1, symbol["end_line"])
    text = "\n".join(lines[own])
    without_parameters = re.sub(rf"(?<={re.escape(name)})\([^()]*\)", "()", text, count=1)
    edited = rng.choice([None, "", text.replace(name, f"{name}2", 1), without_parameters, without_parameters])
    if edited is None:
        return Edit(path, None)
    lines[own] = [edited]
    return Edit(path, "\n".join(lines))


def answer_to(client: Client, question: Question) -> dict[str, Any]:
    if question.edit is None:
        return _stable(client.call(question.method, **question.params))
    path, text = question.edit
    file = Path(client.root, path)
    original = file.read_bytes()
    if text is None:
        file.unlink()
    else:
        file.write_text(text)
    settle(client)
    answer = _stable(client.call(question.method, **question.params))
    file.write_bytes(original)
    settle(client)
    return answer


def _stable(answer: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"lines": [line for line in answer.split("\n") if not any(field in line for field in _VARYING)]}
    return {field: value for field, value in answer.items() if field not in _VARYING}


def differences(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    for field in sorted(before.keys() | after.keys()):
        old, new = before.get(field), after.get(field)
        if old == new:
            continue
        old_items, new_items = _items(old), _items(new)
        lost, gained = list(old_items - new_items), list(new_items - old_items)
        yield f"  {field}: {len(lost)} lost, {len(gained)} gained" if lost or gained else f"  {field}: another order"
        yield from (f"    - {item[:300]}" for item in lost[:_SHOWN_PER_FIELD])
        yield from (f"    + {item[:300]}" for item in gained[:_SHOWN_PER_FIELD])


def _items(value: Any) -> Counter[str]:
    if isinstance(value, dict):
        return Counter(f"{key}: {item}" for key, inner in value.items() for item in _items(inner))
    return Counter(json.dumps(item, sort_keys=True) for item in (value if isinstance(value, list) else [value]))


def compare(client: Client, recorded: list[Any]) -> bool:
    differing = 0
    for fields, before in recorded:
        question = Question(*fields)
        if lines := list(differences(before, answer_to(client, question))):
            differing += 1
            edited = f" after an edit of {question.edit[0]}" if question.edit else ""
            print(f"{question.method} {question.params}{edited}", *lines, sep="\n")
    print(f"{differing} of {len(recorded)} answers differ")
    return not differing


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.frozen", description=__doc__)
    parser.add_argument("action", choices=("record", "compare"))
    parser.add_argument("folder", type=Path, help="the code base; it is only read")
    parser.add_argument("answers", type=Path, help="the JSON file of recorded answers")
    parser.add_argument("--count", type=int, default=100, help="symbols to record answers for")
    options = parser.parse_args()
    with scratch_folder() as folder, indexed(Scratch.copy(options.folder, folder / "root").root) as client:
        if options.action == "record":
            questions = list(draw_questions(client, options.count))
            options.answers.write_text(json.dumps([(asked, answer_to(client, asked)) for asked in questions]))
            print(f"{len(questions)} answers recorded")
        elif not compare(client, json.loads(options.answers.read_text())):
            sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, GraphdError, OSError) as error:
        sys.exit(f"error: {error}")
