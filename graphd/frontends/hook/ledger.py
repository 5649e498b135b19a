"""Which of a root's uncommitted changes are a session's own, and which of those it has been briefed on."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from graphd.frontends.hook.dialects import Event
from graphd.frontends.hook.memory import Versions, Visit, visit_memory, writes_memory
from graphd.frontends.hook.versions import is_at, predates, version_of
from graphd.protocol.locations import Locations


class Ledger:
    def __init__(self, root: Path, event: Event, started_ns: int) -> None:
        self.root, self.event, self.started_ns = root, event, started_ns
        self.locations = Locations(root)
        self._visit = visit_memory(self.locations, event.session)
        self._writes = writes_memory(self.locations)

    @contextlib.contextmanager
    def edit(self) -> Iterator[Visit]:
        with self._visit.edit() as visit:
            if visit.started_ns < self.started_ns:  # the session was resumed, and starts from what it found then
                vars(visit).update(vars(Visit()), started_ns=self.started_ns)
            yield visit

    def versions(self, paths: Iterable[str]) -> Versions:
        return {path: version_of(self.root / path) for path in paths}

    def are_current(self, versions: Versions) -> bool:
        return all(is_at(self.root / path, version) for path, version in versions.items())

    def note_written(self, paths: Sequence[str]) -> Visit:
        if paths:
            versions = self.versions(paths)
            with self._writes.edit() as writes:
                writes.versions |= versions
        with self.edit() as visit:
            for path in paths:
                visit.written[path] = sorted({*visit.written.pop(path, ()), self.event.agent})
            return visit

    def note_diff(self, changed: Sequence[str]) -> Visit:
        """The first diff after a session's start shows what it found: the files that are older than that start."""
        with self.edit() as visit:
            is_first = visit.started_ns and not visit.is_surveyed
            visit.briefed = {path: visit.briefed[path] for path in changed if path in visit.briefed}
        if not is_first:
            return visit
        # Read before they are dated, or an edit in between would pass for something found.
        versions = self.versions(changed).items()
        found = {path: version for path, version in versions if predates(self.root / path, visit.started_ns)}
        with self.edit() as visit:
            visit.found, visit.is_surveyed = found | visit.found, True
            return visit

    def due(self, changed: Sequence[str]) -> list[str]:
        """Those of the diff's files that this event should brief on."""
        visit = self.note_diff(changed)
        writes = self._writes.read().versions if visit.started_ns else {}

        def is_own(path: str) -> bool:
            is_another_sessions = path not in visit.written and is_at(self.root / path, writes.get(path))
            return not (is_another_sessions or is_at(self.root / path, visit.found.get(path)))

        def is_for_this_agent(path: str) -> bool:
            agents = [*visit.written.get(path, ()), *visit.noticed.get(path, ())]
            is_new = not is_at(self.root / path, visit.briefed.get(path))
            if self.event.moment == "subagent_stop":  # one that only read is not sent on for its parent's edits
                return self.event.agent in agents or (is_new and not agents)
            return is_new

        own = filter(is_own, changed)
        return list(own if self.event.moment == "stop" else filter(is_for_this_agent, own))
