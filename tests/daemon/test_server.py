"""The socket, as clients of every temper use it."""

import contextlib
import os
import random
import socket
import stat

import msgpack
import pytest

from graphd.daemon import wire
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_REQUEST_BYTES
from tests.daemon.orchard import BAKE, PEEL, caller
from tests.project import from_now

MISTAKES = [
    ("explain_change_impact", {"ids": []}, "ids"),
    ("explain_change_impact", {"ids": [3]}, "ids"),
    ("explain_change_impact", {"ids": PEEL, "depth": 11}, "depth"),
    ("explain_change_impact", {"ids": PEEL, "limit": True}, "limit"),
    ("explain_change_impact", {"ids": PEEL, "wait_deadline": "2031-01-01T00:00:00"}, "wait_deadline"),
    ("explain_change_impact", {"ids": PEEL, "format": "markdown"}, "format"),
    ("detect_changes", {"scope": "everything"}, "scope"),
    ("detect_changes", {"paths": ["shed/../../other"]}, "paths"),
    ("reindex", {"paths": ["/somewhere/else.py"]}, "paths"),
    ("find_symbols", {}, "query"),
    ("receipt_status", {"id": 10**6}, "id"),
    ("status", {"verbose": True}, "verbose"),
]


def test_a_wrong_parameter_is_named(orchard):
    for method, params, name in MISTAKES:
        with pytest.raises(GraphdError, match=f"^bad_request: .*`{name}"):
            orchard.call(method, **params)
    with pytest.raises(GraphdError, match=r"^unknown_method: .*find_symbols"):
        orchard.call("find")


def test_parameters_may_be_left_out_in_each_way_and_notifications_get_no_answer(orchard):
    connection = orchard.connect()
    connection.socket.sendall(msgpack.packb([2, "pause", []]) + msgpack.packb([2, "nonsense", []]))
    for number, rest in enumerate(([], [[]], [[[]]], [[{}]], [None])):
        connection.socket.sendall(msgpack.packb([0, number, "ping", *rest]))
        kind, answered, error, result = connection.receive()
        assert (kind, answered, error, result["paused"]) == (1, number, None, True)


def test_a_client_that_has_finished_sending_still_gets_its_answers(orchard):
    connection = orchard.connect()
    for _ in range(600):
        connection.send("ping")
    connection.send("detect_changes", format="text")
    connection.socket.shutdown(socket.SHUT_WR)
    answers = {number: result for _, number, _, result in (connection.receive() for _ in range(601))}
    assert answers[601].startswith("relations: fresh")


def test_rude_clients_harm_nobody(orchard):
    too_long = msgpack.packb([0, 1, "ping", [{"x": [0] * MAX_REQUEST_BYTES}]])
    for junk in (b"hello\n", msgpack.packb([1, 1, None, None]), b"\x94" * 5000, too_long):
        connection = orchard.connect()
        with contextlib.suppress(ConnectionError):
            connection.socket.sendall(junk)
        with pytest.raises(ConnectionError):
            connection.receive()
    orchard.call("pause")
    orchard.write({"juice.py": caller()})
    leaving, deaf = orchard.connect(), orchard.connect()
    leaving.send("explain_change_impact", ids=PEEL, require_fresh=True, wait_deadline=from_now(50))
    leaving.close()
    deaf.socket.sendall(msgpack.packb([0, 1, "status", []]) * 2000)
    orchard.call("resume")
    assert orchard.callers(PEEL) == {BAKE, "juice.py::juice"}


def test_the_socket_is_its_owners(orchard):
    assert stat.S_IMODE(os.stat(orchard.call("status")["socket"]).st_mode) == 0o600


def test_a_file_name_that_is_not_utf8_can_be_read_and_sent_back(orchard):
    orchard.write({os.fsdecode(b"caf\xe9.py"): caller()})
    [odd] = orchard.callers(PEEL) - {BAKE}
    assert odd == r"caf\udce9.py::juice"
    assert orchard.impact(odd)["symbols"][0]["id"] == odd
    assert orchard.fresh("detect_changes")["changed_files"] == [r"caf\udce9.py"]
    for format in ("text", "toon", "gcx"):
        assert "caf" in orchard.impact(PEEL, format=format)


def test_requests_are_found_however_the_bytes_are_cut():
    rng = random.Random(1)
    sent = [wire.Request(number, "m", [{"text": "é" * rng.randrange(300)}]) for number in range(50)]
    stream = b"".join(msgpack.packb([0, each.id, each.method, each.arguments]) for each in sent)
    decoder, received = wire.Decoder(), []
    while stream:
        size = rng.randint(1, 400)
        received += decoder.feed(stream[:size])
        stream = stream[size:]
    assert received == sent


def test_a_damaged_message_is_a_request_or_is_refused():
    rng, refused = random.Random(2), 0
    for _ in range(3000):
        message = bytearray(msgpack.packb([0, 1, "ping", [{"ids": ["a", "b"], "depth": 2}]]))
        for _ in range(rng.randint(1, 3)):
            message[rng.randrange(len(message))] = rng.randrange(256)
        try:
            assert all(isinstance(request.method, str) for request in wire.Decoder().feed(bytes(message)))
        except wire.NotARequest:
            refused += 1
    assert 0 < refused < 3000


def test_a_long_answer_is_packed_in_pieces_that_join_up():
    answer = {"edges": [{"line": number} for number in range(5000)], "by_depth": {"1": list(range(4001))}}
    pieces = list(wire.response(9, None, answer))
    assert msgpack.unpackb(b"".join(pieces)) == [1, 9, None, answer]
    assert max(map(len, pieces)) < len(msgpack.packb(answer)) / 2
