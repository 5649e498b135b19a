"""Asks what each commit of a project broke. The commits built, so every entry of `broken` is a false alarm."""

import argparse
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.command_line import existing_folder, run_main
from benchmarks.daemons import BenchmarkError, awaited_answer, indexed, settle
from benchmarks.scratch import Scratch, scratch_folder
from graphd.protocol.methods.impact import BrokenUse


class Commit(NamedTuple):
    id: str
    parent: str
    subject: str


class Replayed(NamedTuple):
    commit: Commit
    broken: list[BrokenUse]
    suspects: list[BrokenUse]
    seconds: float
    """From the end of the checkout to the complete answer."""


def first_parent_commits(repository: Scratch, until: str, count: int) -> list[Commit]:
    """Oldest first. A commit with no parent is left out, as there is nothing to compare it with."""
    log = repository.git("log", "--first-parent", "--reverse", f"-{count}", "--format=%H%x00%P%x00%s", until, "--")
    rows = (line.split("\0") for line in log.decode(errors="replace").split("\n") if line)
    commits = [Commit(commit, parents.split()[0], subject) for commit, parents, subject in rows if parents]
    if not commits:
        raise BenchmarkError(f"{until} has no parent in {repository.root}")
    return commits


def replay(source: Path, commits: list[Commit], root: Path) -> Iterator[Replayed]:
    """One daemon sees each commit as uncommitted work: HEAD and the index at its parent, the files at the commit."""
    Scratch(root.parent).git("clone", "--quiet", "--shared", "--no-checkout", str(source.resolve()), str(root))
    clone = Scratch(root)
    clone.git("checkout", "--quiet", "--detach", commits[0].parent)
    with indexed(root) as client:
        for commit in commits:
            clone.git("reset", "--quiet", "--hard", commit.id)
            clone.git("reset", "--quiet", commit.parent)
            started = time.perf_counter()
            answer = awaited_answer(client, "detect_changes", limit=10_000)
            yield Replayed(commit, answer["broken"], answer["suspects"], time.perf_counter() - started)
            clone.git("reset", "--quiet", commit.id)
            settle(client)


def describe(entry: BrokenUse) -> str:
    place = f"{entry['file_path']}:{entry['line']}"
    return f"{place} {entry['reason']} {entry['target']}: {entry['detail']}\n        {entry['text']}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.breaks.replay", description=__doc__)
    parser.add_argument("repository", type=existing_folder, help="a git repository, bare or not; it is only read")
    parser.add_argument("--commits", type=int, default=200, help="how many first-parent commits to replay")
    parser.add_argument("--until", default="HEAD", metavar="REV", help="the last of them")
    parser.add_argument("--suspects", action="store_true", help="list the suspects too")
    options = parser.parse_args()
    results = []
    with scratch_folder() as folder:
        commits = first_parent_commits(Scratch(options.repository), options.until, options.commits)
        for result in replay(options.repository, commits, folder / "root"):
            results.append(result)
            lines = [f"broken  {describe(entry)}" for entry in result.broken]
            lines += [f"suspect {describe(entry)}" for entry in result.suspects if options.suspects]
            if lines:
                print(f"{result.commit.id[:10]} {result.commit.subject}", *lines, sep="\n    ", flush=True)
    print(f"{len(commits)} commits, {commits[0].parent[:10]}..{commits[-1].id[:10]}")
    for title, counts in (
        ("broken", [len(result.broken) for result in results]),
        ("suspects", [len(result.suspects) for result in results]),
    ):
        print(f"{title}: {sum(counts)} in {sum(map(bool, counts))} commits, at most {max(counts)} in one")
    median = statistics.median(result.seconds for result in results)
    slowest = max(results, key=lambda result: result.seconds)
    print(f"time: median {median * 1000:.0f} ms, slowest {slowest.seconds * 1000:.0f} ms ({slowest.commit.id[:10]})")
    return int(any(result.broken for result in results))


if __name__ == "__main__":
    run_main(main)
