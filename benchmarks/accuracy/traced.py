"""The precision and recall of graphd's call edges in Ruby, against the calls that `trace.rb` saw a test suite make."""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

import tree_sitter_ruby

from benchmarks.accuracy.__main__ import print_misses
from benchmarks.accuracy.languages import Server, Syntax
from benchmarks.accuracy.oracle import Answers, Destination
from benchmarks.accuracy.outline import Outline, listed_paths, outline
from benchmarks.accuracy.scoring import Judge, exported_calls
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import complete_answer, indexed

_QUERY = """
[(identifier) (super) (simple_symbol)] @call
(call method: (constant) @call)
([(method name: (_) @name) (singleton_method name: (_) @name)]) @function
([(class name: [(constant) @name (scope_resolution name: (_) @name)]) (module name: (constant) @name)]) @class
"""
RUBY = Syntax(
    "ruby", Server("ruby", ("ruby",), "apt install ruby"), tree_sitter_ruby.language, _QUERY, constructor="initialize"
)


def answers_of(rows: list[tuple[str, int, str, list[tuple[str, int]]]], outlines: Mapping[str, Outline]) -> Answers:
    """A name at which no call ran has no answer, and so is not judged."""
    ran = {(path, line, name): places for path, line, name, places in rows}
    anchors = {
        (path, row + 1): (path, row, column) for path, found in outlines.items() for row, column in found.anchors
    }

    def destinations(path: str, line: int, name: str) -> list[Destination]:
        if name == "super" and (function := outlines[path].outermost_function(line)):
            name = function.name
        places = ran.get((path, line, name), ran.get((path, line, f"{name}=")))
        if places is None:
            return []
        known: list[Destination] = [anchors[file, at] for file, at in places if (file, at) in anchors]
        # A method that no `def` makes, as with `define_method`, has no place on which both sides would agree.
        return known or ([] if places else [(None, 0, 0)])

    return {
        path: [destinations(path, row + 1, name.lstrip(":")) for (row, _), name in sorted(found.calls.items())]
        for path, found in outlines.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.traced", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the code base; nothing is written to it")
    parser.add_argument("trace", type=Path, help="what trace.rb wrote in that folder")
    parser.add_argument("--misses", action="store_true", help="list each wrong edge and missed call")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    paths = sorted(path for path in listed_paths(folder) if path.endswith(".rb"))
    outlines = {path: outline(path, (folder / path).read_text("utf-8-sig", errors="replace"), RUBY) for path in paths}
    with indexed(folder) as client:
        calls = list(exported_calls(complete_answer(client, "export_graph")))
    score = Judge(outlines, answers_of(json.loads(arguments.trace.read_text()), outlines)).score(calls)
    if arguments.misses:
        print_misses(score, outlines)
    print(
        f"{folder.name}: precision {score.precision:.2%}, recall {score.recall:.2%}; {score.right} right, "
        f"{len(score.wrong)} wrong, {score.unjudged} not judged, {len(score.missed)} of {score.expected} missed"
    )


if __name__ == "__main__":
    run_main(main)
