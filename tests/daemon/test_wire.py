import gc

import msgpack

from graphd.daemon import wire


def test_a_response_leaves_no_buffer_to_the_collector():
    result = {"edges": list(range(5000)), "nested": {"a": 1}}
    while gc.collect():  # finalisers of earlier tests' objects leave further garbage
        pass
    gc.disable()
    try:
        message = b"".join(wire.response(7, None, result))
        assert gc.collect() == 0
    finally:
        gc.enable()
    assert msgpack.unpackb(message) == [1, 7, None, result]
