"""
Lets short pieces of work go one at a time, in the order that they came. Side by side they would hand the interpreter
to each other at every system call, and all finish later. A turn is a courtesy and no lock: it soon runs out.
"""

import contextlib
import threading
import time
from collections.abc import Iterator

TURN_SECONDS = 0.015  # then the next goes ahead, so that work which is long or stuck holds up nobody
LONGEST_WAIT = 0.06  # however many are in front


class _Turn:
    def __init__(self) -> None:
        self.ends = 0.0
        self.waiting, self.unfinished = threading.Lock(), threading.Lock()
        self.waiting.acquire()
        self.unfinished.acquire()


class Turns:
    def __init__(self, seconds: float = TURN_SECONDS) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._last: _Turn | None = None

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        mine, give_up = _Turn(), time.monotonic() + LONGEST_WAIT
        with self._lock:
            ahead, self._last = self._last, mine
        if ahead and ahead.waiting.acquire(timeout=LONGEST_WAIT):
            ahead.unfinished.acquire(timeout=max(0, min(ahead.ends, give_up) - time.monotonic()))
        mine.ends = time.monotonic() + self._seconds
        mine.waiting.release()
        try:
            yield
        finally:
            mine.unfinished.release()
