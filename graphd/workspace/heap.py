"""glibc keeps freed memory until it is told to return it. With other C libraries these functions do nothing."""

import ctypes

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None)


def give_back_memory() -> None:
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)


def share_one_heap() -> None:
    """Each thread would get a heap of its own, which is never trimmed at its top, and gains nothing under the GIL."""
    if configure := getattr(_libc, "mallopt", None):
        configure(_M_ARENA_MAX, 1)
