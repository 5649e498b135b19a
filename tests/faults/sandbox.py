"""`python sandbox.py CALL,CALL COMMAND...` runs the command with those system calls refused, as agents' hosts do."""

import ctypes
import errno
import os
import platform
import struct
import sys

CALLS = ["socket", "connect", "bind", "listen", "accept", "accept4", "getsockname", "getpeername", "sendto"]
CALLS += ["setsockopt", "getsockopt", "shutdown"]
NUMBERS = {
    "x86_64": [41, 42, 49, 50, 43, 288, 51, 52, 44, 54, 55, 48],
    "aarch64": [198, 203, 200, 201, 202, 242, 204, 205, 206, 208, 209, 210],
}
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
FAIL, ALLOW = 0x50000, 0x7FFF0000
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2


def refuse(calls):
    numbers = dict(zip(CALLS, NUMBERS[platform.machine()], strict=True))
    steps = [(LOAD, 0, 0, 0)]
    for call in calls:
        steps += [(JUMP_IF_EQUAL, 0, 1, numbers[call]), (RETURN, 0, 0, FAIL | errno.EPERM)]
    steps.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
    assert prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0


if __name__ == "__main__":
    refuse(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
