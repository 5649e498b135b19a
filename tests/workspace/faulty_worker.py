"""A real worker whose parser does what the file's bytes tell it to."""

import ctypes
import os
import signal

from graphd.facts.packed import PackedFacts
from graphd.workspace.worker import serve


def obey(name, version, data):
    if data == b"crash":
        ctypes.string_at(0)
    if data == b"raise":
        raise ValueError("no such luck")
    if data == b"swell":
        bytearray(1 << 34)
    if data == b"be killed":
        os.kill(os.getpid(), signal.SIGKILL)
    while data == b"hang":
        pass
    return PackedFacts(str(os.getpid()), uses=data)


if __name__ == "__main__":
    serve(obey)
