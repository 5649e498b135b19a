"""The precision and recall of graphd's call edges in a folder, against each language's own server."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from benchmarks.accuracy.languages import SERVERS
from benchmarks.accuracy.outline import Outline, outline_folder, served_by
from benchmarks.accuracy.scoring import Judge, Score, exported_calls
from benchmarks.accuracy.verdicts import verdicts
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, complete_answer, indexed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the code base; nothing is written to it")
    parser.add_argument("--verdicts", type=Path, help="the servers' answers: read if the file exists, else written")
    parser.add_argument("--language", choices=[server.language for server in SERVERS], help="score only this one")
    parser.add_argument("--misses", action="store_true", help="list each wrong edge and missed call")
    return parser.parse_args()


def print_misses(score: Score, outlines: Mapping[str, Outline]) -> None:
    for label, calls in ("wrong ", score.wrong), ("missed", score.missed):
        for call in calls:
            source = outlines[call.path].text.split("\n")[call.line - 1].strip()[:160]
            print(f"{label} {call.path}:{call.line} {call.name} -> {call.target_path}:{call.target_line} | {source}")


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.folder.resolve()
    outlines = {
        path: outline
        for path, outline in outline_folder(folder).items()
        if arguments.language in (None, outline.syntax.server.language)
    }
    if not outlines:
        raise BenchmarkError(f"{folder} has no source files to score")
    answers = verdicts(folder, outlines, arguments.verdicts)
    with indexed(folder) as client:
        calls = list(exported_calls(complete_answer(client, "export_graph")))
    for server in SERVERS:
        if own := served_by(server, outlines):
            score = Judge(own, answers).score(calls)
            if arguments.misses:
                print_misses(score, own)
            resolved = [bool(destinations) for path in own for destinations in answers[path]]
            rates = f"precision {score.precision:.2%}, recall {score.recall:.2%}" if score.expected else "no score"
            print(
                f"{folder.name} ({server.language}): {rates}; {score.right} right, {len(score.wrong)} wrong, "
                f"{score.unjudged} not judged, {len(score.missed)} of {score.expected} missed; "
                f"the server resolved {sum(resolved)} of {len(resolved)} calls"
            )


if __name__ == "__main__":
    run_main(main)
