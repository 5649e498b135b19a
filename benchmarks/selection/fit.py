"""Fits the weights of the test ranking to recorded test runs, and compares them with the present ones."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchmarks.command_line import run_main
from benchmarks.daemons import BenchmarkError
from benchmarks.selection import regression, signs
from benchmarks.selection.record import read_record
from benchmarks.selection.scoring import Record, first_hit, quality, selective
from benchmarks.selection.tables import Row, as_source, present_weights
from benchmarks.speed.figures import table_row

COLUMNS = ("Held out", "Functions", "First ten: present", "First ten: fitted", "First: present", "First: fitted")


@dataclass(frozen=True)
class Project:
    folder: Path
    record: Record
    """Only the functions that few tests run."""

    @classmethod
    def load(cls, folder: Path, record_file: Path) -> Self:
        if not folder.is_dir():
            raise BenchmarkError(f"{folder} is not a folder")
        if not (record := selective(read_record(record_file))):
            raise BenchmarkError(f"{record_file}: no function is run by a tenth of the tests or fewer")
        for function in record:
            path, _, _ = function.partition("::")
            if not (folder / path).is_file():
                raise BenchmarkError(f"{record_file} was not recorded in {folder}, which has no {path}")
        return cls(folder.resolve(), record)

    def questions(self) -> Iterator[signs.Question]:
        return signs.questions(signs.index(self.folder), self.record)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.selection.fit",
        description=__doc__,
        epilog="A RECORD is the file that `python -m benchmarks.selection FOLDER --record RECORD` writes.",
    )
    for option, purpose in ("--train", "to fit the weights to"), ("--held-out", "to judge them on"):
        parser.add_argument(
            option,
            nargs=2,
            type=Path,
            action="append",
            required=True,
            metavar=("FOLDER", "RECORD"),
            help=f"a project {purpose}; may be repeated",
        )
    parser.add_argument("--seed", type=int, default=0, help="for the draw of pairs of tests")
    return parser.parse_args()


def comparison(project: Project, fitted_weights: Row) -> Sequence[str]:
    """A row of the table."""
    weights_now = present_weights()
    present_ranks, fitted_ranks = [], []
    for question in project.questions():
        present_ranks.append(first_hit(question.ranking(weights_now), question.running))
        fitted_ranks.append(first_hit(question.ranking(fitted_weights), question.running))
    present, fitted = quality(present_ranks), quality(fitted_ranks)
    shares = present.listed, fitted.listed, present.first, fitted.first
    return [project.folder.name, str(len(project.record)), *(f"{share:.1%}" for share in shares)]


def main() -> None:
    arguments = parse_arguments()
    training = [Project.load(folder, record) for folder, record in arguments.train]
    held_out = [Project.load(folder, record) for folder, record in arguments.held_out]
    if both := {project.folder for project in training} & {project.folder for project in held_out}:
        raise BenchmarkError(f"{min(both)} cannot be held out, as it is also given to --train")
    weights = regression.fit((question for project in training for question in project.questions()), arguments.seed)
    for statement in as_source(weights):
        print(statement, end="\n\n")
    print(table_row(COLUMNS))
    print(table_row(["---"] * len(COLUMNS)))
    for project in held_out:
        print(table_row(comparison(project, weights)), flush=True)


if __name__ == "__main__":
    run_main(main)
