"""No input crashes an extractor, or the graph built from what it found."""

import os
import random

import pytest

from graphd.languages import reader_for
from tests.cases import CASES, LANGUAGE_NAMES
from tests.edits import mangled, without_expectations
from tests.graphs import export, graph_of

ROUNDS = int(os.environ.get("GRAPHD_TEST_ROUNDS", "1"))


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_damaged_files_still_give_a_graph(language):
    rng = random.Random(language)
    cases = [without_expectations(case.files) for case in CASES if case.language == language]
    for _ in range(600 * ROUNDS):
        files = rng.choice(cases)
        path = rng.choice([path for path in sorted(files) if reader_for(path)])
        damaged = mangled(rng, files[path])
        try:
            symbols = export(graph_of({**files, path: damaged}))["symbols"]
        except Exception as error:
            error.add_note(f"{path}:\n{damaged.decode(errors='replace')}")
            raise
        assert all(1 <= symbol["start_line"] <= symbol["end_line"] for symbol in symbols), damaged
        assert reader_for(path).is_manifest or path in {symbol["id"] for symbol in symbols}
