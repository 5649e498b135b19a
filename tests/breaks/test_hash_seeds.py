"""A rebuild runs in another process, where sets have another order. No answer may show that."""

import json
import os
import subprocess
import sys
from pathlib import Path

from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.break_cases import BREAK_CASES
from tests.graphs import ask, graph_of


def answers():
    return {
        str(case): ask(graph_of(case.after.files), detect, case.diff(), Page(), with_tests=True, with_dead_code=True)
        for case in BREAK_CASES
    }


def answers_with_seed(seed):
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.breaks.test_hash_seeds"],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PYTHONHASHSEED": str(seed)},
    )
    return json.loads(printed)


def test_no_answer_depends_on_the_hash_seed():
    first, second = answers_with_seed(1), answers_with_seed(2)
    assert len(first) == len(BREAK_CASES)
    assert [name for name in first if first[name] != second[name]] == []


if __name__ == "__main__":
    print(json.dumps(answers()))
