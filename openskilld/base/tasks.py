"""Work on a thread that can be left behind, since nothing can interrupt a call into a dead mount or a hung plugin."""

import contextvars
import os
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

_MOST_IDLE = 24
_idle: list[queue.SimpleQueue[Task[Any]]] = []  # the inboxes of threads that wait for work
os.register_at_fork(after_in_child=_idle.clear)


class Task[T]:
    """
    Starts at once, however many others are stuck, and never keeps the process from exiting.
    `on_done` is called on the task's thread.
    """

    def __init__(self, work: Callable[[], T], on_done: Callable[[], object] | None = None) -> None:
        self.began = time.monotonic()
        self.done = False
        self.thread: int | None = None
        self._work, self._on_done = work, on_done
        self._running = threading.Lock()
        self._running.acquire()
        self._value: T
        self._error: BaseException | None = None
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=_serve, args=[inbox], name="task", daemon=True).start()
        inbox.put(self)

    def wait(self, seconds: float) -> bool:
        """Whether it is done."""
        if not self.done and self._running.acquire(timeout=seconds):
            self._running.release()
        return self.done

    def result(self) -> T:
        """Only once it is done."""
        if self._error:
            raise self._error
        return self._value

    def _run(self) -> None:
        self.thread = threading.get_ident()
        try:
            self._value = contextvars.Context().run(self._work)
        except BaseException as error:
            self._error = error
        self.thread = None
        del self._work  # it often refers to whoever holds this task

    def _finish(self) -> None:
        self.done = True
        self._running.release()
        if self._on_done:
            self._on_done()


def _serve(inbox: queue.SimpleQueue[Task[Any]]) -> None:
    stays = True
    while stays:
        task = inbox.get()
        task._run()
        # Before the waiter hears, so that its next task finds this thread.
        if stays := len(_idle) < _MOST_IDLE:
            _idle.append(inbox)
        task._finish()
        del task  # or an idle thread would keep its last result alive
