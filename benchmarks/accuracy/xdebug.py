"""The precision and recall of graphd's call edges in PHP, against a trace of the code base's own tests.

Only the calls that ran are judged. An edge is right if it leads to the method that ran, or to one that it overrides.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import tree_sitter_php

from benchmarks.accuracy.__main__ import print_misses
from benchmarks.accuracy.languages import Server, Syntax
from benchmarks.accuracy.oracle import Answers, Destination
from benchmarks.accuracy.outline import Outline, listed_paths, outline
from benchmarks.accuracy.scoring import Judge, exported_calls
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, complete_answer, indexed

_NAME = "[(name) @call (qualified_name (name) @call .)]"
_QUERY = f"""
(function_call_expression function: {_NAME})
(object_creation_expression . {_NAME})
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
"""
_SYNTAX = Syntax("php", Server("php", ("php",), "apt install php-cli php-xdebug"), tree_sitter_php.language_php, _QUERY)
_REFLECTION = """<?php
register_shutdown_function(function () {
    xdebug_stop_trace();
    $place = fn ($one) => [(string) $one->getFileName(), (int) $one->getStartLine(), $one->getShortName()];
    $found = [];
    foreach ([...get_declared_classes(), ...get_declared_interfaces(), ...get_declared_traits()] as $name) {
        $class = new ReflectionClass($name);
        $bases = [...array_values(class_parents($name)), ...$class->getInterfaceNames(), ...$class->getTraitNames()];
        $methods = [];
        foreach ($class->getMethods() as $method) $methods[$method->name] = $place($method);
        $found[explode("\\0", $name)[0]] = [$place($class), $bases, (object) $methods];
    }
    foreach (get_defined_functions()['user'] as $name) {
        $function = new ReflectionFunction($name);
        $found[$function->name . '()'] = [$place($function), [], (object) []];
    }
    file_put_contents(__DIR__ . '/declared.json', json_encode($found));
});
xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_PATH_INCLUDE, [getcwd()]);
xdebug_start_trace(__DIR__ . '/calls', XDEBUG_TRACE_COMPUTERIZED);
"""
_SETTINGS = (
    "xdebug.mode=trace xdebug.start_with_request=no xdebug.use_compression=0 xdebug.var_display_max_depth=0"
    " xdebug.var_display_max_data=0 xdebug.max_nesting_level=-1 memory_limit=-1"
)

Place = tuple[str, int, str]
"""A file, a line and a name."""


class Declared(msgspec.Struct, array_like=True):
    place: Place
    bases: list[str]
    methods: dict[str, Place]


class Seen(msgspec.Struct):
    calls: set[Place]
    """Each with the callee as Xdebug writes it."""
    declared: dict[str, Declared]
    """Classes by name, and functions by name with `()` after it."""


def trace(folder: Path, command: Sequence[str]) -> Seen:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "start.php").write_text(_REFLECTION)
        settings = [f"-d{one}" for one in (*_SETTINGS.split(), f"auto_prepend_file={scratch / 'start.php'}")]
        subprocess.run(["php", *settings, *command], cwd=folder, check=False)
        if not (scratch / "declared.json").exists():
            raise BenchmarkError(f"the tests left no trace; check that they run (`{_SYNTAX.server.install}`)")
        with (scratch / "calls.xt").open("rb") as lines:
            rows = (line.split(b"\t", 10) for line in lines)
            calls = {(row[8], row[9], row[5]) for row in rows if len(row) > 9}
        declared = msgspec.json.decode((scratch / "declared.json").read_bytes(), type=dict[str, Declared])
    return Seen({(file.decode(), int(line), callee.decode()) for file, line, callee in calls}, declared)


def _places(seen: Seen, name: str, callee: str) -> Iterator[Place]:
    """Where a call that spells `name` leads, if it is the one that ran `callee`."""
    owner, _, method = callee.replace("->", "::").rpartition("::")
    outside = ("", 0, name)
    if not owner:
        if method.rpartition("\\")[2] == name:
            yield seen.declared[f"{method}()"].place if f"{method}()" in seen.declared else outside
    elif method == name and owner in seen.declared:
        classes = (seen.declared.get(one) for one in (owner, *seen.declared[owner].bases))
        yield from (one.methods[name] for one in classes if one and name in one.methods)
    elif method == "__construct":  # the trace may name the class that the constructor is inherited from
        alike = {key: one for key, one in seen.declared.items() if one.place[2] == name}
        yield from (
            [alike[owner].place] if owner in alike else (one.place for one in alike.values() if owner in one.bases)
        )


def answers_of(seen: Seen, folder: Path, outlines: Mapping[str, Outline]) -> Answers:
    ran: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for file, line, callee in sorted(seen.calls):
        ran[file, line].append(callee)

    def destination(file: str, line: int, name: str) -> Destination:
        path = file.removeprefix(f"{folder}/")
        anchors = outlines[path].anchors.items() if path in outlines else ()
        found = (at for at, one in anchors if one.name == name and one.first_line <= line <= one.last_line)
        return next(((path, *at) for at in found), (None, 0, 0))

    return {
        path: [
            [
                destination(*place)
                for callee in ran[f"{folder}/{path}", row + 1]
                for place in _places(seen, name, callee)
            ]
            for (row, _), name in sorted(own.calls.items())
        ]
        for path, own in outlines.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.xdebug", description=__doc__)
    parser.add_argument("--verdicts", type=Path, help="what ran: read if the file exists, else written")
    parser.add_argument("--misses", action="store_true", help="list each wrong edge and missed call")
    parser.add_argument("folder", type=existing_folder, help="the code base, in which the tests are run")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the script that runs them, and its arguments")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if options.verdicts and options.verdicts.exists():
        seen = msgspec.json.decode(options.verdicts.read_bytes(), type=Seen)
    else:
        seen = trace(folder, options.command or ["vendor/bin/phpunit"])
        if options.verdicts:
            options.verdicts.write_bytes(msgspec.json.encode(seen))
    paths = sorted(path for path in listed_paths(folder) if path.endswith(".php") and (folder / path).is_file())
    outlines = {path: outline(path, (folder / path).read_text(errors="replace"), _SYNTAX) for path in paths}
    answers = answers_of(seen, folder, outlines)
    with indexed(folder) as client:
        score = Judge(outlines, answers).score(exported_calls(complete_answer(client, "export_graph")))
    if options.misses:
        print_misses(score, outlines)
    ran = [bool(destinations) for own in answers.values() for destinations in own]
    print(
        f"{folder.name}: precision {score.precision:.2%}, recall {score.recall:.2%}; {score.right} right, "
        f"{len(score.wrong)} wrong, {score.unjudged} not judged, {len(score.missed)} of {score.expected} missed; "
        f"{sum(ran)} of {len(ran)} calls ran"
    )


if __name__ == "__main__":
    run_main(main)
