"""How often one of the first ten tests that graphd lists for a function really executes it."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, complete_answer, indexed
from benchmarks.selection.record import read_record, record
from benchmarks.selection.scoring import LISTED, Record, first_hits, quality, selective


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.selection", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="a project that is tested with pytest")
    parser.add_argument("pytest_arguments", nargs="*", help="after --, arguments for pytest")
    parser.add_argument("--python", default=sys.executable, help="an interpreter with the tests' dependencies")
    parser.add_argument("--record", type=Path, help="what the tests execute: read if it exists, else written")
    parser.add_argument("--misses", action="store_true", help="list each function missed, with a test that runs it")
    return parser.parse_intermixed_args()


def load_record(arguments: argparse.Namespace) -> Record:
    with tempfile.TemporaryDirectory() as scratch:
        file = arguments.record or Path(scratch, "record.json")
        if not file.exists():
            record(arguments.folder, arguments.python, arguments.pytest_arguments, file)
        return read_record(file)


def main() -> None:
    arguments = parse_arguments()
    asked = selective(load_record(arguments))
    if not asked:
        raise BenchmarkError("no function is run by a tenth of the tests or fewer; the suite is too small to score")
    with indexed(arguments.folder) as client:

        def ranking(function: str) -> list[str]:
            answer = complete_answer(client, "affected_tests", ids=[function], limit=LISTED)
            return [test["id"] for test in answer["tests"]]

        ranks = first_hits(asked, ranking)
    if arguments.misses:
        for function, tests in asked.items():
            if ranks[function] is None:
                print(f"missed {function}: run by {len(tests)}, such as {tests[0]}")
    shares = quality(ranks.values())
    print(
        f"{arguments.folder.resolve().name}: of {len(asked)} functions, {shares.listed:.1%} are run by one of "
        f"the first {LISTED} tests listed, and {shares.first:.1%} by the first"
    )


if __name__ == "__main__":
    run_main(main)
