import pytest

from graphd.freshness.label import Label
from graphd.freshness.receipts import Failure, Receipts
from graphd.freshness.scope import Footprint, Lag, clues_in, worth_waiting_for

BROKEN = Failure("it is cursed", "lift the curse")


def lagging(receipts, up_to_round):
    return [receipt.path for receipt in receipts.lagging(up_to_round)]


def test_a_query_lags_only_behind_its_own_round_and_earlier():
    receipts = Receipts()
    first = receipts.queue("a.py", 1)
    receipts.queue("b.py", 2)
    assert (lagging(receipts, 1), lagging(receipts, 2)) == (["a.py"], ["a.py", "b.py"])
    receipts.publish(first)
    assert lagging(receipts, 1) == []
    assert receipts.look_up(first.id) == {"id": first.id, "path": "a.py", "state": "published"}


def test_replacing_a_receipt_does_not_let_an_earlier_query_off():
    receipts = Receipts()
    first = receipts.queue("a.py", 1)
    receipts.queue("a.py", 5)
    assert lagging(receipts, 1) == ["a.py"]
    assert receipts.look_up(first.id)["state"] == "superseded"


def test_publishing_a_replaced_version_satisfies_just_the_queries_before_its_replacement():
    receipts = Receipts()
    first = receipts.queue("a.py", 1)
    receipts.queue("a.py", 3)
    receipts.queue("a.py", 7)
    assert receipts.is_wanted(first)
    receipts.publish(first)
    assert (lagging(receipts, 2), lagging(receipts, 3)) == ([], ["a.py"])
    assert not receipts.is_wanted(first)


def test_a_version_from_before_a_revert_is_never_wanted():
    receipts = Receipts()
    first = receipts.queue("a.py", 1)
    receipts.withdraw(first)
    assert not receipts.is_wanted(first)
    receipts.queue("a.py", 1)
    assert not receipts.is_wanted(first)


def test_a_failure_lags_until_a_newer_receipt_is_published():
    receipts = Receipts()
    first = receipts.queue("a.py", 1)
    receipts.fail(first, BROKEN)
    assert receipts.look_up(first.id) == {"id": first.id, "path": "a.py", "state": "failed", "error": "it is cursed"}
    second = receipts.queue("a.py", 2)
    assert (receipts.failed, lagging(receipts, 1)) == ({}, ["a.py"])
    receipts.publish(second)
    assert lagging(receipts, 2) == []


def test_a_closed_receipt_cannot_change_state():
    receipts = Receipts()
    receipt = receipts.queue("a.py", 1)
    receipts.publish(receipt)
    with pytest.raises(ValueError, match="published receipt cannot become failed"):
        receipts.fail(receipt, BROKEN)


def test_history_is_bounded_but_an_open_receipt_is_never_forgotten():
    receipts = Receipts(history=3)
    stuck = receipts.queue("stuck.py", 1)
    done = [receipts.queue(f"{number}.py", 1) for number in range(5)]
    for receipt in done:
        receipts.publish(receipt)
    assert [receipts.look_up(receipt.id) is not None for receipt in done] == [False, False, True, True, True]
    assert receipts.look_up(stuck.id)["state"] == "pending"
    assert receipts.look_up(0) is receipts.look_up(99) is None


def test_a_label_lists_the_first_files_and_counts_them_all():
    files = {f"{number:02}.py": None for number in reversed(range(30))}
    fields = Label(files, "relations", 250, 4).fields()
    assert (fields["pending_files"], fields["pending_file_count"]) == (sorted(files)[:16], 30)
    assert fields["graph_freshness"] == "pending" and "recovery_hint" not in fields
    assert Label({}, "relations", 0, 4).fields() == {"complete": True, "barrier_wait_ms": 0, "generation": 4}


def test_one_failure_makes_the_label_failed():
    label = Label({"b.py": BROKEN, "a.py": None}, "repository", 12, 4)
    assert label.fields()["recovery_hint"] == "b.py: it is cursed; lift the curse."
    assert label.refusal() == "relations: failed (2 files) after 12 ms: a.py, b.py. b.py: it is cursed; lift the curse."


def test_filed_receipts_are_found_by_their_clues_and_the_rest_always():
    receipts = Receipts()
    for path, names in {"app/a.py": {"price"}, "app/b.py": {"app"}, "lib/c.py": {"cost"}, "d.py": None}.items():
        receipt = receipts.queue(path, 1)
        receipt.names = names
        receipts.file(receipt)

    def found(**footprint):
        clues = clues_in(Footprint(**footprint), is_directory=lambda path: path == "app")
        return sorted(receipt.path for receipt in receipts.lagging(1, clues))

    assert found() == found(probed={"app"}) == ["d.py"]
    assert found(names={"price"}) == found(manifests={"a.py"}) == found(paths={"app/a.py"}) == ["app/a.py", "d.py"]
    assert found(probed={"lib"}) == found(listed={"lib"}) == ["d.py", "lib/c.py"]
    assert len(found(everything=True)) == len(found(walked={""})) == 4
    receipts.queue("app/a.py", 1)
    receipts.fail(receipts.pending["lib/c.py"], BROKEN)
    assert found() == found(names={"price", "cost"}) == ["app/a.py", "d.py", "lib/c.py"]


def test_one_new_file_is_enough_to_make_a_directory_exist():
    lags = [Lag(f"lib/{name}.py", {name}, True, ("lib",)) for name in "abc"]
    waited_for = worth_waiting_for(Footprint(probed={"lib"}, names={"c"}), lags)
    assert [lag.path for lag in waited_for] == ["lib/a.py", "lib/c.py"]
