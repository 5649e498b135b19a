"""The precision and recall of graphd's call edges in C and C++, against clang's own syntax trees.

Macros defeat an outline that is made without expanding them, so here clang finds the calls and definitions too.
"""

import argparse
import ctypes
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from benchmarks.accuracy.languages import Server, Syntax
from benchmarks.accuracy.oracle import Answers
from benchmarks.accuracy.outline import Definition, Outline, listed_paths
from benchmarks.accuracy.scoring import Judge, exported_calls
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, complete_answer, indexed

_SYNTAX = Syntax("c", Server("c", (), "pip install libclang"), object, "")
_FUNCTIONS = {"FUNCTION_DECL", "CXX_METHOD", "FUNCTION_TEMPLATE", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION"}
_CLASSES = {"STRUCT_DECL", "CLASS_DECL", "UNION_DECL", "CLASS_TEMPLATE"}
_CALLED = re.compile(rb"(\w+)\s*(?:<[^;(){}]*>\s*)?\)?\s*\(")


class Place(NamedTuple):
    path: str
    line: int
    column: int


class Declared(NamedTuple):
    place: Place
    name: str
    is_class: bool
    first_line: int
    last_line: int
    is_definition: bool


class Seen(msgspec.Struct):
    """Entities are known by clang's unified symbol name, which is the same in every translation unit."""

    declarations: dict[str, set[Declared]] = {}
    calls: set[tuple[Place, str, str]] = set()
    """Each with the name that it spells, and its callee."""


class _Reader:
    def __init__(self, folder: Path) -> None:
        try:
            cindex = import_module("clang.cindex")
        except ImportError as error:
            raise BenchmarkError("libclang is missing; install it with `pip install libclang`") from error
        self._cindex, self._folder, self._index = cindex, folder, cindex.Index.create()
        self._texts: dict[str, bytes] = {}
        self._paths: dict[str, str | None] = {}
        self._walked: set[tuple[str, int, str]] = set()
        self.seen = Seen()

    def read(self, path: str, flags: Sequence[str]) -> None:
        unit = self._index.parse(
            str(self._folder / path), flags, options=self._cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        )
        if error := next((own for own in unit.diagnostics if own.severity >= own.Error), None):
            print(f"left out: {path}: {error.spelling}", file=sys.stderr)
            return
        for top in unit.cursor.get_children():
            place, offset = self._place(top)
            if place is not None and (key := (place.path, offset, top.kind.name)) not in self._walked:
                self._walked.add(key)
                for cursor in _below(top):
                    self._note(cursor)

    def _place(self, cursor: Any) -> tuple[Place | None, int]:
        """Where it is written, even among a macro's arguments. None outside the folder."""
        file, numbers = self._cindex.c_object_p(), [ctypes.c_uint() for _ in range(3)]
        self._cindex.conf.lib.clang_getFileLocation(cursor.location, *map(ctypes.byref, (file, *numbers)))
        name = self._cindex.File(file).name if file else ""
        if name not in self._paths:
            real = Path(name).resolve()
            is_ours = name and real.is_relative_to(self._folder)
            self._paths[name] = real.relative_to(self._folder).as_posix() if is_ours else None
        line, column, offset = (number.value for number in numbers)
        return (Place(path, line, column) if (path := self._paths[name]) else None), offset

    def _text(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = (self._folder / path).read_bytes()
        return self._texts[path]

    def _note(self, cursor: Any) -> None:
        kind = cursor.kind.name
        if kind in _FUNCTIONS or kind in _CLASSES or kind == "MACRO_DEFINITION":
            self._declare(cursor, kind)
        elif kind == "VAR_DECL":  # `Lock lock(mutex);`
            place, offset = self._place(cursor)
            called, made = place and _CALLED.match(self._text(place.path), offset), cursor.type.get_declaration()
            is_a_class = made.kind.name in _CLASSES
            if place and called and is_a_class and called[0] == f"{cursor.spelling}(".encode():
                self.seen.calls.add((place, made.spelling, self._entity(made)))
        elif kind in ("DECL_REF_EXPR", "MEMBER_REF_EXPR", "MACRO_INSTANTIATION", "CALL_EXPR"):
            target = cursor.referenced
            sort = "" if target is None else target.kind.name
            is_made = kind == "CALL_EXPR" and sort == "CONSTRUCTOR"
            if not (is_made or (kind != "CALL_EXPR" and (sort in _FUNCTIONS or sort == "MACRO_DEFINITION"))):
                return
            place, offset = self._place(cursor)
            called = place and _CALLED.match(self._text(place.path), offset)
            target = target.semantic_parent if is_made else target
            if place and called and called[1].decode() == target.spelling:
                self.seen.calls.add((place, target.spelling, self._entity(target)))

    def _entity(self, cursor: Any) -> str:
        if cursor.kind.name == "MACRO_DEFINITION":
            return str(self._place(cursor)[0])
        while (template := self._cindex.conf.lib.clang_getSpecializedCursorTemplate(cursor)) is not None:
            cursor = template
        return str(cursor.canonical.get_usr())  # a definition that makes a parameter `const` has a name of its own

    def _declare(self, cursor: Any, kind: str) -> None:
        place, offset = self._place(cursor)
        if place is not None:
            is_written = self._text(place.path).startswith(cursor.spelling.encode(), offset)
            is_definition = kind == "MACRO_DEFINITION" or cursor.is_definition()
            lines = cursor.extent.start.line, cursor.extent.end.line
            declared = Declared(place, cursor.spelling * is_written, kind in _CLASSES, *lines, is_definition)
            self.seen.declarations.setdefault(self._entity(cursor), set()).add(declared)


def _below(cursor: Any) -> Iterator[Any]:
    waiting = [cursor]
    while waiting:
        yield (cursor := waiting.pop())
        waiting += cursor.get_children()


def judge_of(seen: Seen) -> Judge:
    """A call's target is its definition or, if the folder has none, its declaration."""
    outlines: dict[str, Outline] = {}
    targets: dict[str, list[Place]] = {}
    for entity, declarations in seen.declarations.items():
        for own in sorted(own for own in declarations if own.is_definition) or sorted(declarations):
            place = own.place
            key = f"{place.path}:{own.name or place.line}:{entity.partition('@F@')[0] if '@F@' in entity else ''}"
            definition = Definition(key, own.name, own.is_class, place.line, own.first_line, own.last_line)
            outline = outlines.setdefault(place.path, Outline(_SYNTAX, ""))
            outline.definitions.append(definition)
            outline.anchors[place.line, place.column] = definition
            targets.setdefault(entity, []).extend([place] * bool(own.name))
    answers: Answers = {path: [] for path in outlines}
    for place, name, entity in sorted(seen.calls):
        calls = outlines.setdefault(place.path, Outline(_SYNTAX, "")).calls
        if (position := (place.line - 1, place.column)) not in calls:
            calls[position] = name
            answers.setdefault(place.path, []).append([*targets.get(entity, ())] or [(None, 0, 0)])
    for outline in outlines.values():
        outline.definitions.sort(key=lambda definition: (definition.first_line, -definition.last_line))
    return Judge(outlines, answers)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.clang", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the code base; nothing is written to it")
    parser.add_argument("--flags", default="", help="clang's options for every file, such as -I and -D")
    parser.add_argument("--verdicts", type=Path, help="what clang saw: read if the file exists, else written")
    parser.add_argument("--misses", action="store_true", help="list each wrong edge and missed call")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if options.verdicts and options.verdicts.exists():
        seen = msgspec.json.decode(options.verdicts.read_bytes(), type=Seen)
    else:
        reader = _Reader(folder)
        for path in sorted(path for path in listed_paths(folder) if path.endswith((".c", ".cc", ".cpp", ".cxx"))):
            reader.read(path, [flag for flag in options.flags.split() if not ("++" in flag and path.endswith(".c"))])
        seen = reader.seen
        if options.verdicts:
            options.verdicts.write_bytes(msgspec.json.encode(seen))
    with indexed(folder) as client:
        score = judge_of(seen).score(exported_calls(complete_answer(client, "export_graph")))
    for label, calls in (("wrong ", score.wrong), ("missed", score.missed)) if options.misses else ():
        for call in calls:
            source = (folder / call.path).read_text(errors="replace").split("\n")[call.line - 1].strip()[:160]
            print(f"{label} {call.path}:{call.line} {call.name} -> {call.target_path}:{call.target_line} | {source}")
    print(
        f"{folder.name}: precision {score.precision:.2%}, recall {score.recall:.2%}; {score.right} right, "
        f"{len(score.wrong)} wrong, {score.unjudged} not judged, {len(score.missed)} of {score.expected} missed"
    )


if __name__ == "__main__":
    run_main(main)
