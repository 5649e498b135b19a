"""The answers of a from-scratch index. It shares the parsers and the queries with the daemon, and none of its state."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import msgpack

from benchmarks.soak.questions import Question
from benchmarks.soak.workshop import Workshop
from graphd.daemon.diffs import has_its_sides_read
from graphd.facts.diff import ChangedFile
from graphd.facts.packed import PackedFacts
from graphd.facts.resources import is_template
from graphd.graph import Graph, LiveGraph
from graphd.graph.run import Run
from graphd.languages import LANGUAGES, AnyReader, any_reader_for, reader_for
from graphd.protocol.registry import QUERIES
from graphd.queries.binding import BoundQuery
from graphd.workspace.diff import Differ

Answer = dict[str, Any]

_LABEL = ("complete", "barrier_wait_ms", "generation")
_BOUND = {name: BoundQuery(query) for name, query in QUERIES.items()}


class Reference:
    """Use it only while nothing writes."""

    def __init__(self, workshop: Workshop, overlays: Mapping[str, bytes] | None = None) -> None:
        self._workshop = workshop
        self._graph = LiveGraph(LANGUAGES)
        self._answers: dict[Question, Answer] = {}
        self.ids: list[str] = []
        overlays = overlays or {}
        for path in sorted({*filter(workshop.is_plain, workshop.listed()), *overlays}):
            if reader := any_reader_for(path):
                data = overlays[path] if path in overlays else (workshop.root / path).read_bytes()
                self._graph.publish(path, _extract(reader, data))
                symbols = self._graph.definitions(path) if reader_for(path) or is_template(path) else ()
                self.ids += [symbol.id for symbol in symbols if symbol.kind != "alias"]

    @property
    def questions_answered(self) -> int:
        return len(self._answers)

    def differences(self, question: Question, answer: Answer) -> Answer:
        """The fields in which the daemon's answer is wrong."""
        if question not in self._answers:
            run = Run(self._graph, lambda graph: self._ask(graph, question))
            run.advance()
            self._answers[question] = msgpack.unpackb(msgpack.packb(run.result, unicode_errors="backslashreplace"))
        right = self._answers[question]
        return {
            field: {"daemon": answer.get(field), "rebuild": right.get(field)}
            for field in right.keys() | answer.keys()
            if field not in _LABEL and answer.get(field) != right.get(field)
        }

    def _ask(self, graph: Graph, question: Question) -> object:
        bound, params = _BOUND[question.method], question.params
        diff = self._diff(params["scope"], params.get("base_ref")) if bound.reads_diff(params) else None
        return bound.ask(graph, params, diff)

    @cached_property
    def _differ(self) -> Differ:
        return Differ(self._workshop.root)

    def _diff(self, scope: str, base_ref: str | None) -> list[ChangedFile]:
        files = []
        for change in self._differ.changes(scope, base_ref):
            before = self._side(change.previous_path or change.path, change.old_blob)
            after = self._side(change.path, change.new_blob)
            held = change.on_disk and has_its_sides_read(change.path) and self._graph.file(change.path) is not None
            indexed = held or before is not None or after is not None
            files.append(
                ChangedFile(change.path, change.kind, change.previous_path, indexed, before, after, change.on_disk)
            )
        return files

    def _side(self, path: str, blob: str | None) -> PackedFacts | None:
        reader = any_reader_for(path) if has_its_sides_read(path) else None
        return _extract(reader, _blob(self._workshop, blob)) if reader and blob else None


# Both are functions of their arguments alone, so remembering them carries nothing over from an earlier tree.
@lru_cache(maxsize=50_000)
def _extract(reader: AnyReader, data: bytes) -> PackedFacts:
    return reader.extract(data)


_blob = lru_cache(maxsize=10_000)(Workshop.blob)
