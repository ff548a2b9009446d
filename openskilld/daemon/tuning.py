"""Sets the interpreter, the allocator and the limits up for a process that serves many and runs for months."""

import contextlib
import ctypes
import gc
import resource
import sys

from openskilld.daemon.connections import MAX_CONNECTIONS
from openskilld.daemon.listener import BACKLOG

_M_ARENA_MAX, _M_MMAP_THRESHOLD = -8, -3
_DESCRIPTORS = MAX_CONNECTIONS + BACKLOG + 512
_YOUNG_OBJECTS, _YOUNG_PASSES = 500, 1000  # that are worth a pass; and those between passes over all objects
_libc = ctypes.CDLL(None)  # only glibc has the two functions used here


def tune_process() -> None:
    # A check lets go of the interpreter at each `stat`; by default a busy thread would keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    gc.freeze()
    gc.set_threshold(20_000, 3, _YOUNG_PASSES)  # a safety net, for when `collect_garbage` does not keep up
    # One heap, or glibc keeps freed buffers, some megabytes, for each thread that has ever searched.
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        # Fixed, or one large reply raises it, and request bodies then leave holes in the heap that are never returned.
        mallopt(_M_MMAP_THRESHOLD, 384 * 1024)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _DESCRIPTORS:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(_DESCRIPTORS, hard), hard))


def collect_garbage() -> None:
    """Left to itself, the collector runs just when a change is being taken in and every request is waiting for that."""
    young, _, passes = gc.get_count()
    if young > _YOUNG_OBJECTS:
        gc.collect(1 if passes < _YOUNG_PASSES else 2)


def give_back_memory() -> None:
    """The tables of outdated catalogs leave holes in the heap."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
