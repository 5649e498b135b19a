"""Compares graphd's call edges with the servers' answers, as pairs of (outermost function, definition called)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.accuracy.oracle import Answers, Destination
from benchmarks.accuracy.outline import Outline


@dataclass(frozen=True, order=True)
class Call:
    path: str
    line: int
    name: str
    target_path: str
    target_line: int
    target_end_line: int


@dataclass(frozen=True)
class Score:
    right: int
    """Of graphd's pairs, how many the server confirms."""
    wrong: list[Call]
    unjudged: int
    expected: int
    """How many pairs the server gives."""
    missed: list[Call]

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + len(self.wrong))

    @property
    def recall(self) -> float:
        return (self.expected - len(self.missed)) / max(1, self.expected)


def exported_calls(graph: Mapping[str, Any]) -> Iterator[Call]:
    symbols = {symbol["id"]: symbol for symbol in graph["symbols"]}
    for edge in graph["edges"]:
        if edge["kind"] == "calls":
            target = symbols[edge["target"]]
            path = edge["source"].partition("::")[0]
            yield Call(
                path, edge["line"], target["name"], target["file_path"], target["start_line"], target["end_line"]
            )


class Judge:
    def __init__(self, outlines: Mapping[str, Outline], answers: Answers) -> None:
        self._outlines = outlines
        # A call on a union has several targets, and any of them will do.
        self._expected: dict[tuple[str, frozenset[str]], Call] = {}
        # Whether the server settled each call: by (caller, name called), and by (file, line) for renamed callees.
        self._settled: defaultdict[tuple[str, str | int], list[bool]] = defaultdict(list)
        for path, outline in outlines.items():
            for ((row, _), name), destinations in zip(sorted(outline.calls.items()), answers[path], strict=True):
                self._note(path, row + 1, name, destinations)

    def score(self, calls: Iterable[Call]) -> Score:
        confirmed = {(caller, key) for caller, keys in self._expected for key in keys}
        right, unjudged, wrong = set(), set(), {}
        for call in calls:
            if call.path not in self._outlines:
                continue
            caller, key = self._caller(call.path, call.line), self._target_key(call)
            settled = self._settled.get((caller, call.name)) or self._settled.get((call.path, call.line))
            if (caller, key) in confirmed:
                right.add((caller, key))
            elif key and settled and all(settled):
                wrong[caller, key] = call
            else:
                unjudged.add((caller, key or call.name))
        missed = [
            call for (caller, keys), call in self._expected.items() if right.isdisjoint((caller, key) for key in keys)
        ]
        return Score(len(right), sorted(wrong.values()), len(unjudged), len(self._expected), sorted(missed))

    def _note(self, path: str, line: int, name: str, destinations: Sequence[Destination]) -> None:
        inside = [
            (file, self._outlines[file].anchors.get((row, column)))
            for file, row, column in destinations
            if file is not None and file in self._outlines
        ]
        targets = [(file, definition) for file, definition in inside if definition]
        # For a variable, tsserver adds the function that its type comes from, which need not be what it holds.
        is_variable = len(targets) < len(inside) and all(definition.name != name for _, definition in targets)
        settled = bool(destinations) and not is_variable
        caller = self._caller(path, line)
        self._settled[caller, name].append(settled)
        self._settled[path, line].append(settled)
        if settled and targets:
            file, first = targets[0]
            keys = frozenset(definition.key for _, definition in targets)
            self._expected.setdefault((caller, keys), Call(path, line, name, file, first.name_line, first.last_line))

    def _caller(self, path: str, line: int) -> str:
        function = self._outlines[path].outermost_function(line)
        return function.key if function else path

    def _target_key(self, call: Call) -> str | None:
        outline = self._outlines.get(call.target_path)
        for definition in outline.definitions if outline else []:
            # `module.exports = () => ...` has no name that both sides would agree on, so its line decides.
            name_fits = definition.name in (call.name, "exports")
            if name_fits and call.target_line <= definition.name_line <= call.target_end_line:
                return definition.key
        return None
