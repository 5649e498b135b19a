"""graphd beside other code graph tools, each on its own scratch copy of a code base, as a Markdown table."""

import argparse
import math
import shutil
import statistics
import sys
from collections import Counter
from itertools import islice

from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, indexed
from benchmarks.peers.contest import Contest
from benchmarks.peers.tools import TOOLS
from benchmarks.peers.trials import possible_trials
from benchmarks.scratch import Scratch, scratch_folder
from benchmarks.speed.bench import shuffled_symbols
from benchmarks.speed.figures import spelled, table_row

COLUMNS = (
    "Tool",
    "Cold index",
    "Write to correct answer: p50",
    "Slowest",
    "First answers, call in the callee's file",
    "First answers, call in another file",
    "Peak memory, indexing",
    "Memory, serving",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the code base; it is only read")
    parser.add_argument("--only", nargs="+", choices=[tool.name for tool in TOOLS], help="the tools to run")
    parser.add_argument("--trials", type=int, default=10, help="writes for each tool")
    parser.add_argument("--seconds", type=float, default=300, help="the limit on a tool's index, and on its trials")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.trials < 1:
        parser.error("--trials must be 1 or more")
    return arguments


def cells(contest: Contest) -> list[str]:
    row = [f"{contest.tool.name} {contest.version}"]
    if contest.index_seconds is not None:
        row.append(spelled(contest.index_seconds))
    if outcomes := contest.outcomes:
        times = [outcome.seconds for outcome in outcomes]
        for seconds in statistics.median(times), max(times):
            row.append("never" if math.isinf(seconds) else spelled(seconds))
        for same_file in True, False:
            firsts = Counter(outcome.first_answer for outcome in outcomes if outcome.trial.same_file == same_file)
            row.append(", ".join(f"{count} {verdict}" for verdict, count in sorted(firsts.items())) or "no trial")
        row += spelled(contest.index_mib, "MiB"), spelled(contest.serving_mib, "MiB")
    return row + ["not measured"] * (len(COLUMNS) - len(row))


def main() -> int:
    arguments = parse_arguments()
    wanted = [tool for tool in TOOLS if not arguments.only or tool.name in arguments.only]
    tools = [tool for tool in wanted if shutil.which(tool.program)]
    problems = [f"{tool.name} is not on PATH; install it with `{tool.install}`" for tool in wanted if tool not in tools]
    if not tools:
        raise BenchmarkError("; ".join(problems))
    with scratch_folder() as folder:
        survey = Scratch.copy(arguments.folder, folder / "survey")
        with indexed(survey.root) as client:
            symbols = shuffled_symbols(client, survey.sources, arguments.seed)
            trials = list(islice(possible_trials(survey, client, symbols), arguments.trials))
        if not trials:
            raise BenchmarkError(f"{arguments.folder} has no top-level function that another file calls by its name")
        print(table_row(COLUMNS))
        print(table_row(["---"] * len(COLUMNS)))
        for tool in tools:
            scratch = Scratch.copy(arguments.folder, folder / tool.name)
            contest = Contest(tool, scratch, folder / f"{tool.name}-home", arguments.seconds)
            contest.run(trials)
            print(table_row(cells(contest)), flush=True)
            if contest.problem:
                problems.append(f"{tool.name}: {contest.problem}")
        print(f"\n{arguments.folder.resolve().name}: {len(survey.sources):,} source files.")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    run_main(main)
