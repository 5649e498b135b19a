"""One tool's run: a cold index, then trials through its MCP server."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks import usage
from benchmarks.daemons import BenchmarkError
from benchmarks.peers.tools import OFFLINE, Tool
from benchmarks.peers.trials import Outcome, Trial, attempt
from benchmarks.scratch import Scratch
from benchmarks.soak import processes

SAMPLE_SECONDS = 0.25
WATCHER_START_SECONDS = 2.0


@dataclass
class Contest:
    tool: Tool
    scratch: Scratch
    home: Path
    seconds: float
    """The most that the index may take, and then the trials."""

    version: str = ""
    index_seconds: float | None = None
    index_mib: float = 0.0
    serving_mib: float = 0.0
    outcomes: list[Outcome] = field(default_factory=list)
    problem: str = ""

    def run(self, trials: Sequence[Trial]) -> None:
        self.home.mkdir()
        log_file = self.home / "output.log"
        with log_file.open("w") as log, _ending_descendants():
            try:
                printed = subprocess.check_output([self.tool.program, "--version"], env=self._environment, text=True)
                self.version = printed.split()[-1]
                self._index(log)
                anyio.run(self._serve, trials, log)
            except Exception as error:  # one tool's failure must not cost the others' figures
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                self.problem = f"{error}. Its output ends: {log_file.read_text(errors='replace')[-300:]!r}"

    @property
    def _environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LANG") if name in os.environ}
        return {**inherited, "HOME": str(self.home), **OFFLINE, **self.tool.environment}

    def _index(self, log: TextIO) -> None:
        command, start = [self.tool.program, *self.tool.index], time.perf_counter()
        process = subprocess.Popen(
            command, cwd=self.scratch.root, env=self._environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        while process.poll() is None:
            if time.perf_counter() - start > self.seconds:
                raise BenchmarkError(f"the index took over {self.seconds:g} s; raise --seconds")
            self.index_mib = max(self.index_mib, _memory_mib())
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        if process.returncode:
            raise BenchmarkError(f"the index failed with status {process.returncode}")
        self.index_seconds = time.perf_counter() - start

    async def _serve(self, trials: Sequence[Trial], log: TextIO) -> None:
        server = StdioServerParameters(
            command=self.tool.program, args=list(self.tool.serve), env=self._environment, cwd=self.scratch.root
        )
        with anyio.move_on_after(self.seconds):
            async with Client(stdio_client(server, errlog=log), mode="legacy") as client:
                await anyio.sleep(WATCHER_START_SECONDS)
                for trial in trials:
                    if outcome := await attempt(self.tool, client, self.scratch, trial):
                        self.outcomes.append(outcome)
                    self.serving_mib = _memory_mib()


def _memory_mib() -> float:
    """Of all that we have started. Orphans are adopted, so a tool's own daemon counts too."""
    return usage.memory_mib(*processes.children(os.getpid()))


@contextmanager
def _ending_descendants() -> Iterator[None]:
    processes.adopt_orphans()
    try:
        yield
    finally:
        for pid in usage.descendants(os.getpid()):
            processes.kill(pid)
