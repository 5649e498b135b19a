"""`python -m benchmarks.soak REPOSITORY`. Exits 1 after a wrong answer, a refusal, an error or a leftover process."""

import argparse
import gc
import json
import math
import os
import random
import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.soak import processes
from benchmarks.soak.actor import Tally
from benchmarks.soak.disk import SmallDisk
from benchmarks.soak.rounds import Plan, Soak
from benchmarks.soak.workshop import Workshop, save_by_rename

_FAULTS = ("wrong", "refusals", "errors", "processes left over")
_FAULTS_SHOWN = 5
_PERIODS = 10


def main() -> int:
    options = _parser().parse_args()
    processes.adopt_orphans()
    gc.set_threshold(200_000)  # the collector would go through the rebuild again and again
    with (
        tempfile.TemporaryDirectory(prefix="soak-") as scratch,
        tempfile.TemporaryDirectory(prefix="soak-", dir=options.small_disk) as home,
    ):
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            del os.environ[name]
        os.environ.update(GRAPHD_HOME=home, GRAPHD_WATCHER=options.watcher, GIT_CONFIG_GLOBAL=os.devnull)
        plan = Plan(
            answers=options.answers,
            seconds=options.seconds,
            clients=max(options.clients, 2),
            questions=options.questions,
            pause=options.pause,
            kills_daemons=not options.one_daemon,
            disk=SmallDisk(Path(home)) if options.small_disk else None,
        )
        rng = random.Random(options.seed)
        workshop = Workshop(options.repository, Path(scratch, "root").resolve(), rng)
        soak = Soak(workshop, plan, rng)
        try:
            with closing(soak.rounds()) as rounds:
                for _ in rounds:
                    _save(options.json, soak, workshop, soak.tally)
        finally:
            leftovers = processes.end_leftovers()
        tally = soak.tally
        for command in leftovers:
            tally.fault("processes left over", command=command)
        # A client starts a new daemon without a word, so a crash shows only here.
        for log in Path(home).rglob("daemon.log*"):
            if "Traceback" in (text := log.read_text(errors="replace")):
                tally.fault("errors", log=text[text.index("Traceback") :])

    _save(options.json, soak, workshop, tally)
    print(f"{options.repository.name}, {options.watcher} watcher, {plan.clients} clients, {soak.seconds:.0f} s\n")
    for name in dict.fromkeys(("compared", *_FAULTS, *sorted(tally.counts))):
        print(f"{tally.counts[name]:>9,}  {name}")
    print("\ncompared:", ", ".join(f"{name} {count:,}" for name, count in soak.compared_by_method.most_common()))
    print("\nactions:", ", ".join(f"{name} {count:,}" for name, count in workshop.done.most_common()))
    _print_samples(soak.samples)
    for fault in tally.faults[:_FAULTS_SHOWN]:
        print(f"\n{json.dumps(fault)[:2000]}")
    return 1 if tally.faults or not tally.counts["compared"] else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description="Soak graphd on a scratch copy.")
    add = parser.add_argument
    add("repository", type=Path, help="it is only read")
    add("--watcher", choices=("inotify", "scan"), default="inotify")
    add("--answers", type=int, default=100_000, help="stop after comparing this many")
    add("--seconds", type=float, default=math.inf, help="or after this long")
    add("--clients", type=int, default=8, help="two at least")
    add("--questions", type=int, default=125, help="for each client at each checkpoint")
    add("--pause", type=float, default=0, metavar="SECONDS", help="between rounds")
    add("--one-daemon", action="store_true", help="never kill the daemon")
    add("--small-disk", type=Path, metavar="FOLDER", help="keep the cache and state there, and fill it now and then")
    add("--seed", type=int, default=0, help="it fixes the choices, but not how they interleave")
    add("--json", type=Path, metavar="FILE", help="write every count, fault and sample there, after each round")
    return parser


def _save(file: Path | None, soak: Soak, workshop: Workshop, tally: Tally) -> None:
    if file:
        record = {
            "seconds": round(soak.seconds),
            "counts": tally.counts,
            "methods": soak.compared_by_method,
            "called": soak.called,
            "actions": workshop.done,
            "faults": tally.faults,
            "samples": [sample._asdict() for sample in soak.samples],
        }
        save_by_rename(file, json.dumps(record).encode())


def _print_samples(samples: list[processes.Sample]) -> None:
    print("\nthe daemon, as medians over each tenth of the run")
    print("".join(f"{name:>12}" for name in processes.Sample._fields))
    for period in range(_PERIODS):
        if part := samples[len(samples) * period // _PERIODS : len(samples) * (period + 1) // _PERIODS]:
            print("".join(f"{statistics.median_low(column):>12}" for column in zip(*part, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
