"""Reads the resolution cases in tests/languages/cases/<language>/*.txt.

    === what the case shows
    --- path/of/a_file.py
    def go():
        run()  # => calls lib.py::run

A `#`, `//` or `--` comment that starts with `=>` lists, with commas between, all that starts on its line: `calls`,
`references`, `requests`, `renders`, `inherits`, `overrides` or `dispatch` with the target's id, `possible` with the id
of a symbol that the line may call, or `nothing`. A target in the same file may be written `::name`. `imports` edges,
and those to fields, are checked only on a line that lists one. So is `possible` in the folder `frameworks`. In a
template the comment is `{# => ... #}` or `<!-- => ... -->`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).parent / "languages" / "cases"
_EXPECTATION = re.compile(r"(?:#|//|--) => (.*?)(?: (?:#}|-->))?$")


@dataclass
class Case:
    language: str
    name: str
    files: dict[str, str]

    def __str__(self):
        return f"{self.language}: {self.name}"

    def expectations(self):
        found = {}
        for path, text in self.files.items():
            for line, content in enumerate(text.split("\n"), 1):
                if match := _EXPECTATION.search(content):
                    items = (item.split(" ", 1) for item in match[1].split(", ") if item != "nothing")
                    found[path, line] = {
                        (kind, path + target if target[:2] == "::" else target) for kind, target in items
                    }
        return found


def split_files(text):
    """{path: text} from one string in which a line `--- path` starts each file."""
    _, *pieces = re.split(r"^--- (.+)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def cases_in(folder):
    for path in sorted(folder.glob("*/*.txt")):
        _, *pieces = re.split(r"^=== (.+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            yield Case(path.parent.name, name, split_files(text))


CASES = list(cases_in(_FOLDER))
LANGUAGE_NAMES = sorted({case.language for case in CASES})
