"""Every case of a breaking or a harmless edit, run several ways."""

from collections import defaultdict
from dataclasses import replace

import pytest

from graphd.daemon.judgement import judge
from graphd.freshness.receipts import Receipts
from graphd.languages import any_reader_for
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.break_cases import BREAK_CASES
from tests.edits import without_expectations
from tests.graphs import ask, finished, graph_of, publish

each_case = pytest.mark.parametrize("case", BREAK_CASES, ids=str)
PAGE = Page(limit=1000)


def answer_to(case):
    return ask(graph_of(case.after.files), detect, case.diff(), PAGE)


def rewritten(case, rewrite):
    return replace(case, before=rewrite(case.before), after=replace(case.after, files=rewrite(case.after.files)))


@each_case
def test_the_marked_lines_break_and_no_others(case):
    answer, found = answer_to(case), defaultdict(set)
    assert answer["changed_files"] and not answer["syntax_errors"]
    for entry in answer["broken"]:
        found[entry["file_path"], entry["line"]].add((entry["reason"], entry["target"]))
    for entry in answer["suspects"]:
        found[entry["file_path"], entry["line"]].add(("suspect", entry["target"]))
    assert found == {place: entries for place, entries in case.after.expectations().items() if entries}
    assert answer["risk"] != "NONE" or not found


@each_case
def test_a_byte_order_mark_and_crlf_change_nothing(case):
    saved = rewritten(case, lambda files: {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    assert answer_to(saved) == answer_to(case)


@each_case
def test_the_answer_equals_a_rebuilds_whichever_file_lags(case):
    case = rewritten(case, without_expectations)
    expected, disk, diff = answer_to(case), case.after.files, case.diff()
    graph = graph_of(disk)
    for path in filter(any_reader_for, sorted({*disk, *case.before})):
        receipts = Receipts()
        receipts.queue(path, 1, exists=path in disk).names = any_reader_for(path).names(disk.get(path, "").encode())
        for stale in (None, "", case.before.get(path)):
            run = finished(publish(graph, {path: stale}), detect, diff, PAGE)
            assert judge(run, receipts, 1, None).blocking or run.result == expected, (path, stale)
            run.close()
        assert ask(publish(graph, {path: disk.get(path)}), detect, diff, PAGE) == expected, path
