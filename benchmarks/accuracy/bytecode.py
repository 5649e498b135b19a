"""The precision and recall of graphd's call edges in Kotlin, against the calls in the compiler's bytecode."""

import argparse
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.__main__ import print_misses
from benchmarks.accuracy.oracle import Answers, Destination
from benchmarks.accuracy.outline import Definition, Outline, listed_paths, outline
from benchmarks.accuracy.scoring import Judge, exported_calls
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, complete_answer, indexed
from graphd.languages.kotlin.syntax import respelled

_CLASS = re.compile(r"(?:\w+ )*?(?:class|interface) ([\w.$-]+)(.*)\{$")
_METHOD = re.compile(r"  \S.*?([\w$.-]+)\(.*\).*;$|  static \{\};")
_INVOKE = re.compile(r' +(\d+): invoke\w+ .*// (?:Interface)?Method (?:"?([^."]+)"?\.)?"?([^:"]+)"?:(.*)')
_LINE = re.compile(r" +line (\d+): (\d+)")
_MANGLING = re.compile(r"^access\$|[$-].*")


class _Invocation(NamedTuple):
    offset: int
    owner: str
    name: str
    descriptor: str


@dataclass
class _Method:
    name: str
    descriptor: str = ""
    invocations: list[_Invocation] = field(default_factory=list)
    lines: list[tuple[int, int]] = field(default_factory=list)
    """Each by the offset at which it starts."""


@dataclass
class _Class:
    name: str
    source: str
    bases: list[str]
    methods: list[_Method] = field(default_factory=list)


def _bases_in(header: str) -> list[str]:
    while (shorter := re.sub(r"<[^<>]*>", "", header)) != header:
        header = shorter
    return re.findall(r"[\w$]+(?:\.[\w$]+)+", header)


def read_listing(listing: str) -> dict[str, _Class]:
    """From the output of `javap -p -c -l -s`."""
    classes: list[_Class] = []
    source = ""
    for line in listing.split("\n"):
        if line.startswith("Compiled from"):
            source = line.split('"')[1]
        elif match := _CLASS.match(line):
            classes.append(_Class(match[1], source, _bases_in(match[2])))
        elif match := _INVOKE.match(line):
            owner = (match[2] or classes[-1].name).replace("/", ".")
            classes[-1].methods[-1].invocations.append(_Invocation(int(match[1]), owner, match[3], match[4]))
        elif match := _LINE.match(line):
            classes[-1].methods[-1].lines.append((int(match[2]), int(match[1])))
        elif line.startswith("    descriptor: ("):
            classes[-1].methods[-1].descriptor = line.split()[1]
        elif match := _METHOD.match(line):
            classes[-1].methods.append(_Method(match[1] or ""))
    return {one.name: one for one in classes}


class _Sources:
    """Leads from the bytecode back to the definitions."""

    def __init__(self, classes: Mapping[str, _Class], outlines: Mapping[str, Outline]) -> None:
        self.classes, self.outlines = classes, outlines
        self._paths: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._twins: defaultdict[tuple[str, str], list[Destination]] = defaultdict(list)
        self._packages = {}
        for path, own in outlines.items():
            package = self._packages[path] = "".join(re.findall(r"(?m)^package ([\w.]+)", own.text)[:1])
            self._paths[package, Path(path).name].append(path)
            if re.search(r"\b(?:expect|actual) ", own.text):
                for (row, column), definition in own.anchors.items():
                    self._twins[package, definition.key.partition("::")[2]].append((path, row, column))

    def paths_of(self, owner: _Class) -> list[str]:
        return self._paths[owner.name.rpartition(".")[0], owner.source]

    def targets(self, call: _Invocation) -> Iterator[tuple[str, Destination]]:
        """Each with its name in the source. Code names an `expect` where the bytecode has its `actual`."""
        name = (
            call.owner.rpartition(".")[2].rpartition("$")[2] if call.name == "<init>" else _MANGLING.sub("", call.name)
        )
        found = list(self._definitions(call, name))
        for path, definition in found:
            row, column = next(at for at, one in self.outlines[path].anchors.items() if one is definition)
            twins = self._twins[self._packages[path], definition.key.partition("::")[2]]
            is_twin = any(other == path for other, _, _ in twins)
            yield from ((definition.name, one) for one in [(path, row, column), *(twins if is_twin else ())])
        if not found:
            yield name, (None, 0, 0)

    def _definitions(self, call: _Invocation, name: str) -> Iterator[tuple[str, Definition]]:
        # A class that several files share only hands its calls on to theirs.
        owners = [*(one for one in self.classes if one.startswith(f"{call.owner}__")), call.owner]
        for owner in (self.classes[one] for one in owners if one in self.classes):
            owners += owner.bases
            named = (one for one in owner.methods if one.descriptor == call.descriptor)
            method = next((one for one in named if call.name in (one.name, "<init>")), None)
            dotted = owner.name.rpartition(".")[2].removesuffix("$DefaultImpls").replace("$Companion", "$companion")
            key = dotted.replace("$", ".") + ("" if call.name == "<init>" else f".{name}")
            for path in self.paths_of(owner) if method else ():
                definitions = self.outlines[path].definitions
                lines = [line for _, line in method.lines[:1] if call.name != "<init>"] if method else []
                around = (
                    one for one in reversed(definitions) for line in lines if one.first_line <= line <= one.last_line
                )
                inside = [one for one in around if not one.is_class and (one.name == name or "$" not in call.name)]
                by_key = [
                    one for one in definitions if one.key in (f"{path}::{key}", f"{path}::{name}" * ("Kt" in dotted))
                ]
                if found := by_key or inside:
                    yield path, found[0]
                    return


def answers_from(classes: Mapping[str, _Class], outlines: Mapping[str, Outline]) -> Answers:
    """A call in the source is matched to the invocations of its name on its line."""
    sources = _Sources(classes, outlines)
    invoked: defaultdict[tuple[str, int, str], list[Destination]] = defaultdict(list)
    for owner in classes.values():
        for method in owner.methods:
            for call in method.invocations if method.lines and not method.name.startswith("access$") else ():
                _, line = max((one for one in method.lines if one[0] <= call.offset), default=(0, 0))
                for name, destination in sources.targets(call):
                    for path in sources.paths_of(owner):
                        invoked[path, line, name].append(destination)
    return {
        path: [list(dict.fromkeys(invoked[path, row + 1, name])) for (row, _), name in sorted(own.calls.items())]
        for path, own in outlines.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.bytecode", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the sources; nothing is written to it")
    parser.add_argument("classes", type=existing_folder, help="what `kotlinc -Xno-optimize` made of them")
    parser.add_argument("--misses", action="store_true", help="list each wrong edge and missed call")
    arguments = parser.parse_args()
    folder, compiled = arguments.folder.resolve(), sorted(map(str, arguments.classes.rglob("*.class")))
    if not compiled:
        raise BenchmarkError(f"{arguments.classes} has no class files")
    listing = subprocess.run(["javap", "-p", "-c", "-l", "-s", *compiled], capture_output=True, text=True, check=True)
    paths = sorted(path for path in listed_paths(folder) if path.endswith(".kt"))
    # The grammar misreads some valid code, which is respelled for it as for the extractor.
    outlines = {path: outline(path, respelled((folder / path).read_bytes()).decode()) for path in paths}
    answers = answers_from(read_listing(listing.stdout), outlines)
    with indexed(folder) as client:
        score = Judge(outlines, answers).score(exported_calls(complete_answer(client, "export_graph")))
    if arguments.misses:
        print_misses(score, outlines)
    resolved = [bool(destinations) for own in answers.values() for destinations in own]
    print(
        f"{folder.name} (kotlin): precision {score.precision:.2%}, recall {score.recall:.2%}; {score.right} right, "
        f"{len(score.wrong)} wrong, {score.unjudged} not judged, {len(score.missed)} of {score.expected} missed; "
        f"the bytecode has {sum(resolved)} of {len(resolved)} calls"
    )


if __name__ == "__main__":
    run_main(main)
