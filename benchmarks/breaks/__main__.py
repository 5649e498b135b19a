"""Seeded edits: `record` what the language's checker says of each, then `score` graphd's `broken` list against it."""

import argparse
import math
import statistics
from pathlib import Path

from benchmarks.breaks.languages import LANGUAGES
from benchmarks.breaks.record import Plan, record
from benchmarks.breaks.replay import describe
from benchmarks.breaks.scoring import FLOORS, Outcome, outcomes, shares
from benchmarks.breaks.verdicts import Verdicts, load_verdicts
from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError
from benchmarks.scratch import Scratch, scratch_folder

_UNFINISHED = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.breaks", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    recording = actions.add_parser("record", help="run the checker on each edit; goes on from what the file holds")
    scoring = actions.add_parser("score", help="ask graphd about each recorded edit; exits 1 under a floor")
    for action in recording, scoring:
        action.add_argument("folder", type=existing_folder, help="the code base; it is only read")
        action.add_argument("verdicts", type=Path, help="the JSON file of the checker's verdicts")
    recording.add_argument("--language", choices=LANGUAGES, required=True)
    recording.add_argument("--breaking", type=int, default=50, help="how many breaking edits to find")
    recording.add_argument("--harmless", type=int, default=15, help="and how many harmless ones")
    recording.add_argument("--seed", type=int, default=0)
    recording.add_argument("--seconds", type=float, default=math.inf, help=f"then stop, and exit {_UNFINISHED}")
    scoring.add_argument("--misses", action="store_true", help="list each wrong entry and each missed file")
    return parser.parse_args()


def print_misses(results: list[Outcome]) -> None:
    for verdict, comparison, _ in results:
        lines = [f"wrong  {describe(entry)}" for entry in comparison.wrong]
        for error, _ in comparison.missed:
            lines.append(f"missed {error.line.path}:{error.line.number} {' '.join(error.message.split())[:200]}")
        if lines:
            edit = verdict.edit
            print(f"{edit.kind}: {edit.path}:{edit.line} {edit.name}", *lines, sep="\n    ")


def print_row(title: str, results: list[Outcome]) -> None:
    cells = shares([result.comparison for result in results]).values()
    print(f"{title:26}" + "".join(f"{cell!s:>16}" for cell in cells).rstrip())


def score(scratch: Scratch, saved: Verdicts, with_misses: bool) -> bool:
    results = list(outcomes(scratch, saved))
    if not results:
        raise BenchmarkError("the verdicts hold no edit that can be judged")
    if with_misses:
        print_misses(results)
    print(" " * 26 + "".join(f"{measure:>16}" for measure in FLOORS))
    for _, kind in sorted({(result.verdict.edit.harmless, result.verdict.edit.kind) for result in results}):
        print_row(kind, [result for result in results if result.verdict.edit.kind == kind])
    print_row("all", results)
    print(f"{len(saved.verdicts) - len(results)} of {len(saved.verdicts)} edits are not judged")
    own = statistics.median(result.seconds for result in results)
    checker = statistics.median(verdict.report.seconds for verdict in saved.verdicts if verdict.report.seconds)
    print(f"median time: graphd {own * 1000:.0f} ms, {saved.checker} {checker * 1000:.0f} ms ({checker / own:.0f}x)")
    totals = shares([result.comparison for result in results])
    return all(totals[measure].reaches(floor) for measure, floor in FLOORS.items())


def main() -> int:
    options = parse_arguments()
    with scratch_folder() as folder:
        scratch = Scratch.copy(options.folder, folder / "root")
        if options.action == "score":
            return int(not score(scratch, load_verdicts(options.verdicts), options.misses))
        plan = Plan(options.breaking, options.harmless, options.seed, options.seconds)
        return 0 if record(LANGUAGES[options.language], scratch, options.verdicts, plan) else _UNFINISHED


if __name__ == "__main__":
    run_main(main)
