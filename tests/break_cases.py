"""Reads the cases in tests/breaks/cases/<language>/*.txt. Each is a small project, an edit, and what that breaks.

    === what the case shows
    --- mail.py
    def send(to, «subject→title»=""): ...
    --- desk.py
    send("a", subject="hi")  # => signature mail.py::send

`«old→new»` is the edit. It may span lines, and either side may be empty. A file's header may also be
`--- path (added)`, `--- path (deleted)` or `--- old → new`.

A comment that starts with `=>` lists the entries on its line after the edit, with commas between: the reason and the
target of a broken use, or `suspect` and the target. A target in the same file may be written `::name`. No other line
may have an entry, so a case with no such comment shows a harmless edit.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from graphd.facts.diff import ChangedFile
from graphd.languages import any_reader_for
from tests.cases import Case, cases_in
from tests.graphs import facts_of

_EDIT = re.compile(r"«([^«»→]*)→([^«»]*)»")


@dataclass
class BreakCase:
    before: dict[str, str]
    after: Case
    renames: dict[str, str]
    """The old path of each new one."""

    def __str__(self):
        return str(self.after)

    def diff(self):
        files = self.after.files
        paths = [path for path in sorted({*self.before, *files}) if path not in self.renames.values()]
        return [
            self._changed(path) for path in paths if any_reader_for(path) and self.before.get(path) != files.get(path)
        ]

    def _changed(self, path):
        old = self.renames.get(path, path)
        if old not in self.before:
            return ChangedFile(path, "added", on_disk=True)
        kind = "renamed" if old != path else "modified" if path in self.after.files else "deleted"
        return ChangedFile(path, kind, self.renames.get(path), before=facts_of(old, self.before[old]), on_disk=True)


def break_case(case):
    before, after, renames = {}, {}, {}
    for header, text in case.files.items():
        old, _, new = header.removesuffix(" (added)").removesuffix(" (deleted)").partition(" → ")
        if not header.endswith("(added)"):
            before[old] = _EDIT.sub(r"\1", text)
        if not header.endswith("(deleted)"):
            after[new or old] = _EDIT.sub(r"\2", text)
        if new:
            renames[new] = old
    return BreakCase(before, Case(case.language, case.name, after), renames)


BREAK_CASES = [break_case(case) for case in cases_in(Path(__file__).parent / "breaks" / "cases")]
