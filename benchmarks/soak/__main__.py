"""`python -m benchmarks.soak REPOSITORY`. Exits 1 after a wrong answer, a refusal, an error or a leftover process."""

import argparse
import json
import math
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.soak import processes
from benchmarks.soak.rounds import Soak
from benchmarks.soak.workshop import Workshop

_FAULTS = ("wrong", "refusals", "errors", "processes left over")
_FAULTS_SHOWN = 5
_PERIODS = 10


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description="Soak graphd on a scratch copy.")
    parser.add_argument("repository", type=Path, help="it is only read")
    parser.add_argument("--watcher", choices=("inotify", "scan"), default="inotify")
    parser.add_argument("--answers", type=int, default=100_000, help="stop after comparing this many")
    parser.add_argument("--seconds", type=float, default=math.inf, help="or after this long")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--questions", type=int, default=125, help="for each client at each checkpoint")
    parser.add_argument("--seed", type=int, default=0, help="it fixes the choices, but not how they interleave")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every count, fault and sample there")
    options = parser.parse_args()

    processes.adopt_orphans()
    with tempfile.TemporaryDirectory(prefix="soak-") as scratch:
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            del os.environ[name]
        os.environ.update(GRAPHD_HOME=f"{scratch}/home", GRAPHD_WATCHER=options.watcher, GIT_CONFIG_GLOBAL=os.devnull)
        rng = random.Random(options.seed)
        workshop = Workshop(options.repository, Path(scratch, "root").resolve(), rng)
        soak = Soak(workshop, options.clients, options.questions, rng)
        try:
            soak.run(options.answers, options.seconds)
        finally:
            leftovers = processes.end_leftovers()
        tally = soak.tally
        for command in leftovers:
            tally.fault("processes left over", command=command)
        # A client starts a new daemon without a word, so a crash shows only here.
        for log in Path(scratch, "home").rglob("daemon.log*"):
            if "Traceback" in (text := log.read_text()):
                tally.fault("errors", log=text[text.index("Traceback") :])

    print(f"{options.repository.name}, {options.watcher} watcher, {options.clients} clients, {soak.seconds:.0f} s\n")
    for name in dict.fromkeys(("compared", *_FAULTS, *sorted(tally.counts))):
        print(f"{tally.counts[name]:>9,}  {name}")
    print("\ncompared:", ", ".join(f"{name} {count:,}" for name, count in soak.compared_by_method.most_common()))
    print("\nactions:", ", ".join(f"{name} {count:,}" for name, count in workshop.done.most_common()))
    _print_samples(soak.samples)
    for fault in tally.faults[:_FAULTS_SHOWN]:
        print(f"\n{json.dumps(fault)[:2000]}")
    if options.json:
        samples = [sample._asdict() for sample in soak.samples]
        record = {
            "counts": tally.counts,
            "methods": soak.compared_by_method,
            "actions": workshop.done,
            "faults": tally.faults,
            "samples": samples,
        }
        options.json.write_text(json.dumps(record, indent=1))
    return 1 if tally.faults or not tally.counts["compared"] else 0


def _print_samples(samples: list[processes.Sample]) -> None:
    print("\nthe daemon, as medians over each tenth of the run")
    print("".join(f"{name:>12}" for name in processes.Sample._fields))
    for period in range(_PERIODS):
        if part := samples[len(samples) * period // _PERIODS : len(samples) * (period + 1) // _PERIODS]:
            print("".join(f"{statistics.median_low(column):>12}" for column in zip(*part, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
