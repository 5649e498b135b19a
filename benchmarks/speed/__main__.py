"""graphd's speed and memory on a scratch copy of a code base, as a Markdown table."""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import indexed
from benchmarks.scratch import Scratch, scratch_folder
from benchmarks.speed import commands, indexing, queries
from benchmarks.speed.bench import Bench, Options
from benchmarks.speed.figures import HEADER, Row, spelled

# One daemon lives from `random` to `memory`, which is thus its memory after all the rows between.
STEPS: tuple[tuple[str, Callable[[Bench], Iterator[Row]]], ...] = (
    ("cold", indexing.cold),
    ("polled", indexing.polled),
    ("warm", indexing.warm),
    ("random", queries.random_symbols),
    ("hub", queries.hub),
    ("write", queries.write),
    ("changes", queries.changes),
    ("busy", queries.busy),
    ("memory", queries.memory),
    ("idle", indexing.leave_idle),
    ("paused", queries.after_a_pause),
    ("scope", queries.scope),
    ("command", commands.command),
    ("hook", commands.hook),
    ("briefings", commands.briefings),
    ("heavy", queries.heavy),
    ("switch", indexing.switch),
    ("worktree", indexing.worktree),
    ("idle", indexing.idle),
    ("copies", indexing.copies),
)
ROWS = list(dict(STEPS))


def parse_arguments() -> tuple[Options, set[str]]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("folder", type=existing_folder, help="the code base; it is only read")
    parser.add_argument("--within", default="", metavar="PREFIX", help="draw symbols from the paths that start so")
    parser.add_argument("--hub", metavar="ID", help="default: a much used symbol")
    parser.add_argument("--hook-hub", metavar="ID", help="the hub that is edited; default: a much used function")
    parser.add_argument("--copies", type=int, default=1, metavar="N", help="also index N differing copies as one tree")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=ROWS, metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    arguments = vars(parser.parse_args())
    only = arguments.pop("only")
    options = Options(**arguments)
    if options.copies < 2 and only and "copies" in only:
        parser.error("the row `copies` needs --copies 2 or more")
    wanted = set(only or ROWS)
    if options.copies > 1:
        wanted.add("copies")
    else:
        wanted.discard("copies")
    return options, wanted


def run(bench: Bench, wanted: set[str]) -> None:
    # Choose the symbols before the restart, so that the search for them warms no daemon that is measured.
    if wanted & {"polled", "hub", "heavy", "copies"}:
        _ = bench.hub
    if "hook" in wanted:
        _ = bench.hook_hub
    leaf = bench.leaf.symbol["id"]
    bench.restart()
    print(HEADER)
    bases = {}
    for name, measure in STEPS:
        if name in wanted:
            for row in measure(bench):
                print(row, flush=True)
                if row.base and name != "copies":
                    bases[row.base.name] = row.base.seconds
            bench.undo_edits()
    files, cores = len(bench.scratch.sources), len(os.sched_getaffinity(0))
    print(f"\n{bench.options.folder.resolve().name}: {files:,} source files, {cores} cores. The leaf is `{leaf}`.")
    if bases:
        print(f"Bases: {', '.join(f'{name} {spelled(seconds)}' for name, seconds in bases.items())}.")


def main() -> None:
    options, wanted = parse_arguments()
    with scratch_folder() as folder:
        scratch = Scratch.copy(options.folder, folder / "root")
        with indexed(scratch.root) as client, ExitStack() as cleanup:
            run(Bench(options, scratch, client, cleanup), wanted)


if __name__ == "__main__":
    run_main(main)
