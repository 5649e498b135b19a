"""Puts a file to its recognisers, and adds the wires to its facts."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from graphd.facts.keys import WIRES, join_keys, split_keys
from graphd.facts.packed import PackedFacts, pack
from graphd.facts.wires import Passed, Text, Wiring, key_name
from graphd.languages import kit
from graphd.languages.kit.context import AFTER_THE_WALK
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.passing import passed_at, passed_to_own_wrappers
from graphd.languages.wiring.reading import Reading
from graphd.languages.wiring.recognisers import Recogniser, implied_by, recognisers_for


def wired_source(extract: Callable[[], PackedFacts], package: str, recognisers: Sequence[Recogniser]) -> PackedFacts:
    return _with(*_read(extract, package, recognisers, with_texts=False), recognisers)


def wired_page(facts: PackedFacts, source: bytes, recognisers: Sequence[Recogniser]) -> PackedFacts:
    page = Page(source)
    for recogniser in recognisers:
        recogniser.read(page)
    wires = sorted(dict.fromkeys(page.wires), key=lambda wire: (wire.line, wire.column))
    return _with(facts, Wiring(wires), recognisers)


def constants_in(extract: Callable[[], PackedFacts], package: str, family: str, source: bytes) -> dict[int, list[Text]]:
    """`Wiring.texts`, for a file that has no wires and so does not keep them."""
    return _read(extract, package, recognisers_for(family, source), with_texts=True)[1].texts


def passed_in(
    extract: Callable[[], PackedFacts], package: str, family: str, source: bytes, points: Sequence[tuple[int, int]]
) -> list[Passed]:
    found: list[Passed] = []
    finder = Recogniser(family=family, signs=(), read=lambda reading: found.extend(passed_at(reading, points)))
    _read(extract, package, [*recognisers_for(family, source), finder], with_texts=False)
    return found


def _read(
    extract: Callable[[], PackedFacts], package: str, recognisers: Sequence[Recogniser], with_texts: bool
) -> tuple[PackedFacts, Wiring]:
    found = [Wiring()]

    def recognise(context: kit.Context[Any]) -> None:
        reading = Reading(context, package, recognisers)
        for recogniser in recognisers:
            recogniser.read(reading)
        found.append(reading.wiring(with_texts))
        found[-1].passed = passed_to_own_wrappers(reading, found[-1].wires)
        reading.close()

    token = AFTER_THE_WALK.set(recognise)
    try:
        return extract(), found[-1]
    finally:
        AFTER_THE_WALK.reset(token)


def _with(facts: PackedFacts, wiring: Wiring, recognisers: Sequence[Recogniser]) -> PackedFacts:
    names = {key_name(wire.kind) for wire in wiring.wires}
    if undeclared := names - implied_by(recognisers):  # a query would not wait for the file
        raise ValueError(f"a recogniser's `kinds` lack {sorted(undeclared)}")
    if not names:
        return facts
    keys = [*split_keys(facts.keys), *(WIRES + name for name in sorted(names))]
    return replace(facts, keys=join_keys(keys), wiring=pack(wiring))
