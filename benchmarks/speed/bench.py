"""What the measures share: the scratch copy, its daemon, the bases, and the symbols that are asked about."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.daemons import BenchmarkError, awaited_answer, settle, stop
from benchmarks.scratch import Body, Scratch, Symbol
from benchmarks.speed import figures
from graphd.client import Client

SAMPLE_SIZE = 300
HUB_CANDIDATES = 5
LEAF_DEPENDENTS = range(1, 21)


@dataclass(frozen=True)
class Options:
    folder: Path
    within: str = ""
    hub: str | None = None
    hook_hub: str | None = None
    copies: int = 1
    seed: int = 0


@dataclass
class Bench:
    """Choosing symbols warms the daemon, so a measure of first answers chooses, then restarts it."""

    options: Options
    scratch: Scratch
    client: Client
    cleanup: ExitStack
    idle_daemon: int = field(init=False)
    """The process id of a daemon that has been left alone."""

    @cached_property
    def parse(self) -> figures.Base:
        return figures.parse_base(self.scratch)

    @cached_property
    def grep(self) -> figures.Base:
        return figures.grep_base(self.scratch, [symbol["name"] for symbol in self.sample])

    @cached_property
    def status(self) -> figures.Base:
        return figures.status_base(self.scratch)

    @cached_property
    def python(self) -> figures.Base:
        return figures.python_base()

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Those under `within`, shuffled."""
        paths = [path for path in self.scratch.sources if path.startswith(self.options.within)]
        if not (symbols := shuffled_symbols(self.client, paths, self.options.seed)):
            raise BenchmarkError(f"no symbol's path starts with {self.options.within!r}; check --within")
        return symbols

    @property
    def sample(self) -> list[Symbol]:
        return self.symbols[:SAMPLE_SIZE]

    @cached_property
    def leaf(self) -> Body:
        """A function with a few dependents."""
        for body in self.bodies(self.symbols):
            if self.impact(body.symbol)["total_affected"] in LEAF_DEPENDENTS:
                return body
        raise BenchmarkError("found no function with a few dependents; the code base is too small")

    @cached_property
    def hub(self) -> Symbol:
        return self._named(self.options.hub, "--hub") if self.options.hub else self._most_used[0]

    @cached_property
    def hook_hub(self) -> Body:
        named = self.options.hook_hub
        symbols = [self._named(named, "--hook-hub")] if named else self._most_used
        [body] = self.some_bodies(symbols, 1)
        return body

    def impact(self, symbol: Symbol, **params: Any) -> Any:
        return awaited_answer(self.client, "explain_change_impact", ids=[symbol["id"]], **params)

    def edit_and_ask(self, body: Body, symbol: Symbol, **params: Any) -> Any:
        body.edit()
        return self.impact(symbol, **params)

    def bodies(self, symbols: Iterable[Symbol]) -> Iterator[Body]:
        """The functions that can be edited, no two in one file."""
        taken = set()
        for symbol in symbols:
            if symbol["file_path"] not in taken and (body := self.scratch.body_of(symbol)):
                taken.add(symbol["file_path"])
                yield body

    def some_bodies(self, symbols: Iterable[Symbol], most: int) -> list[Body]:
        if not (bodies := list(islice(self.bodies(symbols), most))):
            raise BenchmarkError("found no function of several lines to edit; check --within, --hub and --hook-hub")
        return bodies

    def in_random_files(self, most: int) -> list[Body]:
        """Each file is as likely as any other. Drawing symbols would favour the largest."""
        paths = sorted({symbol["file_path"] for symbol in self.symbols})
        random.Random(self.options.seed).shuffle(paths)
        place = {path: position for position, path in enumerate(paths)}
        return self.some_bodies(sorted(self.symbols, key=lambda symbol: place[symbol["file_path"]]), most)

    def undo_edits(self) -> None:
        self.scratch.undo_edits()
        settle(self.client)

    def restart(self) -> None:
        """A daemon that has its facts from the cache, and has answered nothing."""
        stop(self.client)
        settle(self.client)

    def _named(self, symbol_id: str, option: str) -> Symbol:
        found: list[Symbol] = self.impact({"id": symbol_id}, depth=1)["symbols"]
        if len(found) != 1:
            raise BenchmarkError(f"{option}: {symbol_id} is not one symbol; `graphd find` gives ids")
        return found[0]

    @cached_property
    def _most_used(self) -> list[Symbol]:
        """Of each kind, the few whose names most files spell; those with the most direct dependents first."""
        texts = ((self.scratch.root / path).read_text(errors="replace") for path in self.scratch.sources)
        files = Counter(word for text in texts for word in set(re.findall(r"\w+", text)))
        namesakes = Counter(symbol["name"] for symbol in self.symbols)
        likely = sorted(self.symbols, key=lambda symbol: -files[symbol["name"]] / namesakes[symbol["name"]])
        candidates: list[Symbol] = []
        for kinds in ("class", "interface", "type"), ("function",), ("method",):
            candidates += islice((symbol for symbol in likely if symbol["kind"] in kinds), HUB_CANDIDATES)
        return sorted(candidates, key=lambda symbol: -self.impact(symbol, depth=1)["total_affected"])


def shuffled_symbols(client: Client, paths: Iterable[str], seed: int) -> list[Symbol]:
    listed = (symbol for path in paths for symbol in client.call("file_symbols", path=path)["symbols"])
    symbols = list({symbol["id"]: symbol for symbol in listed if symbol["kind"] != "file"}.values())
    random.Random(seed).shuffle(symbols)
    return symbols
