"""Makes seeded edits, one at a time, and records what the language's checker says of each."""

import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.breaks.checker import Error, Language, run
from benchmarks.breaks.edits import drawn_edits
from benchmarks.breaks.judging import expectation_of
from benchmarks.breaks.verdicts import Verdict, Verdicts, digest_of, load_verdicts, sources_in
from benchmarks.scratch import Scratch

_TRIES_WITHOUT_SUCCESS = 4
"""After this many, a kind of edit is taken not to suit the code base."""
_TIMED_ONE_IN = 10


class Plan(NamedTuple):
    breaking: int
    harmless: int
    seed: int
    seconds: float


def record(language: Language, scratch: Scratch, file: Path, plan: Plan) -> bool:
    """Goes on from what `file` holds. False if the time ran out first."""
    deadline = time.monotonic() + plan.seconds
    root, sources = scratch.root, sources_in(scratch, language)
    checker = run(root, *language.version_command).stdout.strip().replace("Version", language.version_command[0])
    saved = load_verdicts(file) if file.exists() else Verdicts(language.name, checker, digest_of(sources))
    saved.require_made_on(sources)
    caches = root.with_name("caches")
    old_errors = {_identity(root, error) for error in language.check(root, caches).errors}
    if language.timed_command:
        run(root, *language.timed_command)  # fills its caches
    print(f"{checker}: {len(old_errors)} errors before any edit", flush=True)
    progress = _Progress(language, sources, plan)
    for verdict in saved.verdicts:
        progress.add(verdict)
    done = {verdict.edit for verdict in saved.verdicts}
    for edit in drawn_edits(language.recipes, sources, plan.seed):
        if not any(progress.wanted.values()):
            break
        if edit in done or not progress.wants(edit.kind, edit.harmless):
            continue
        if time.monotonic() > deadline:
            return False
        with edit.made_in(root):
            report = language.check(root, caches)
            report.errors = [error for error in report.errors if _identity(root, error) not in old_errors]
            if language.timed_command:
                is_sampled = len(done) % _TIMED_ONE_IN == 0
                report.seconds = run(root, *language.timed_command).seconds if is_sampled else None
        done.add(edit)
        saved.verdicts.append(Verdict(edit, report))
        saved.save(file)
        progress.add(saved.verdicts[-1])
        print(f"{edit.kind}: {edit.path}:{edit.line} {edit.name}, {len(report.errors)} errors", flush=True)
    return True


def _identity(root: Path, error: Error) -> tuple[str, str, bytes]:
    """It holds when lines move."""
    lines = (root / error.line.path).read_bytes().split(b"\n")
    return error.line.path, error.message, lines[error.line.number - 1]


class _Progress:
    def __init__(self, language: Language, sources: Mapping[str, bytes], plan: Plan) -> None:
        self._language, self._sources = language, sources
        self.wanted = {"harmless": plan.harmless, "breaking": plan.breaking}
        self._failures: Counter[str] = Counter()

    def wants(self, kind: str, harmless: bool) -> bool:
        return self.wanted["harmless" if harmless else "breaking"] > 0 and self._failures[kind] < _TRIES_WITHOUT_SUCCESS

    def add(self, verdict: Verdict) -> None:
        edit, expected = verdict.edit, expectation_of(self._language, self._sources, verdict)
        if expected and (edit.harmless or expected.faults):
            group = "harmless" if edit.harmless else "breaking"
            self.wanted[group] = max(0, self.wanted[group] - 1)
            self._failures[edit.kind] = 0
        else:
            self._failures[edit.kind] += 1
