"""MessagePack-RPC messages, from bytes and to bytes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgpack

from graphd.protocol.limits import MAX_REQUEST_BYTES
from graphd.protocol.messages import NOTIFICATION, REQUEST, RESPONSE

MAX_REQUEST_VALUES = 500_000
"""A value that takes one byte in a message can take a hundred in memory."""

_ARRAY_MARKERS = b"\x93\x94\xdc\xdd"
_PIECE_ITEMS = 2000


class NotARequest(Exception):
    """The stream cannot be trusted any further."""


@dataclass(frozen=True, slots=True)
class Request:
    id: int | None
    """None for a notification."""
    method: str
    arguments: object


class Decoder:
    """Finds where a message ends before it builds any of it, so a length that lies allocates nothing."""

    def __init__(self) -> None:
        self._frames = msgpack.Unpacker(max_buffer_size=2 * MAX_REQUEST_BYTES)
        self._buffer = bytearray()
        self._consumed = 0

    def feed(self, data: bytes) -> Iterator[Request]:
        self._frames.feed(data)
        self._buffer += data
        while self._buffer:
            if self._buffer[0] not in _ARRAY_MARKERS:
                raise NotARequest("it is not a MessagePack array")
            try:
                self._frames.skip()
            except msgpack.OutOfData:
                _check_size(len(self._buffer))
                return
            except ValueError as error:
                raise NotARequest("it is not MessagePack") from error
            _check_size(size := self._frames.tell() - self._consumed)
            frame = self._buffer[:size]
            del self._buffer[:size]
            self._consumed += size
            yield _decode(frame)


def _check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise NotARequest(f"it is longer than {MAX_REQUEST_BYTES} bytes")


def _decode(frame: bytearray) -> Request:
    values = 0

    def count(container: Any) -> Any:
        nonlocal values
        if (values := values + 1 + len(container)) > MAX_REQUEST_VALUES:
            raise NotARequest(f"it holds more than {MAX_REQUEST_VALUES} values")
        return container

    try:
        message = msgpack.unpackb(
            frame,
            unicode_errors="surrogateescape",
            strict_map_key=False,
            timestamp=3,
            max_array_len=MAX_REQUEST_VALUES,
            max_map_len=MAX_REQUEST_VALUES,
            list_hook=count,
            object_hook=count,
        )
    except (ValueError, TypeError, OverflowError) as error:
        raise NotARequest(f"it cannot be decoded: {error}") from error
    match message:
        case [int(kind), int(number), str(method), *rest] if kind == REQUEST and len(rest) <= 1:
            return Request(number, method, rest[0] if rest else None)
        case [int(kind), str(method), arguments] if kind == NOTIFICATION:
            return Request(None, method, arguments)
    raise NotARequest("it is neither a request nor a notification")


def response(number: int, error: str | None, result: object) -> Iterator[bytes]:
    """In pieces, so that packing a very long list can be interrupted."""
    # A file name that is not UTF-8 would otherwise make the whole answer undecodable.
    packer = msgpack.Packer(unicode_errors="backslashreplace")
    yield packer.pack_array_header(4) + b"".join(map(packer.pack, (RESPONSE, number, error)))
    yield from _pieces(packer, result, levels=2)


def _pieces(packer: msgpack.Packer, value: object, levels: int) -> Iterator[bytes]:
    if isinstance(value, dict) and levels:
        yield packer.pack_map_header(len(value))
        for key, item in value.items():
            yield packer.pack(key)
            yield from _pieces(packer, item, levels - 1)
    elif isinstance(value, list) and len(value) > _PIECE_ITEMS:
        yield packer.pack_array_header(len(value))
        for start in range(0, len(value), _PIECE_ITEMS):
            yield b"".join(map(packer.pack, value[start : start + _PIECE_ITEMS]))
    else:
        yield packer.pack(value)


def notification(method: str, params: object) -> Iterator[bytes]:
    yield msgpack.packb([NOTIFICATION, method, [params]], unicode_errors="backslashreplace")
