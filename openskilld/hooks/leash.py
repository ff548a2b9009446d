"""Calls a plugin's code so that it can be left behind if it hangs, and taken back if it returns after all."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

from openskilld.base.errors import OpenskilldError
from openskilld.base.tasks import Task

PATIENCE = 3.0  # seconds
SHORT_PATIENCE = 0.5  # once one call has hung, so that no request waits five seconds in all
_MOST_HANGING = 3  # calls of one function, each about another skill or workspace; then it is not called at all
_LOOK_SECONDS = 0.05
_LOOP_SECONDS = 10  # then a call that was left behind is interrupted, or an endless loop would slow everything
_FIRST_BAN, _LONGEST_BAN = 30, 3600  # seconds, for a plugin that keeps hanging and returning

_Call = tuple[str, Hashable]  # the function's name, and what it is asked about


class Hung(OpenskilldError):
    def __init__(self, plugin: str, function: str) -> None:
        self.cause = f"it hangs in `{function}`, and was left behind"
        super().__init__("plugin_failed", f"Plugin {plugin} failed ({self.cause}). See `openskilld plugins`.", 500)


class Interrupted(SystemExit):
    def __str__(self) -> str:
        return "it ran for too long"


class _LeftBehind(BaseException):
    """Ends the work of a thread that nobody waits for any more."""


class Leash:
    """One plugin's. `on_hang` is given the cause; `on_return` hears that results made without it are out of date."""

    def __init__(self, plugin: str, on_hang: Callable[[str], None], on_return: Callable[[], None]) -> None:
        self.patience = PATIENCE
        self._plugin, self._on_hang, self._on_return = plugin, on_hang, on_return
        self._hanging: set[_Call] = set()
        self._ban = 0

    def call[T](self, name: str, work: Callable[[], T], subject: Hashable = None) -> T:
        """Raises `Hung`. A hang over one `subject`, such as a skill, does not at once stop calls about others."""
        call, hanging = (name, subject), self._hanging
        if hanging and (call in hanging or sum(each == name for each, _ in hanging.copy()) >= _MOST_HANGING):
            raise Hung(self._plugin, name)
        if (run := _run.get(None)) is None:
            return supervised(lambda: self.call(name, work, subject))
        outer, run.inside = run.inside, (self, call, time.monotonic())
        try:
            result: Any = work()
            return list(result) if isinstance(result, Iterator) else result  # type: ignore[return-value]
        finally:
            run.inside = outer
            if run.on_end:
                raise _LeftBehind

    def leave(self, call: _Call, task: Task[Any]) -> Callable[[], None]:
        """Returns what to call when the task ends."""
        self._hanging.add(call)
        self.patience = SHORT_PATIENCE
        self._on_hang(Hung(self._plugin, call[0]).cause)
        left_at = time.monotonic()
        interrupt_later(task, _LOOP_SECONDS)

        def on_end() -> None:
            if not 0 <= time.monotonic() - left_at - _LOOP_SECONDS < 2:  # else it ended only by being interrupted
                _later(self._ban, partial(self._take_back, call))
                self._ban = min(_LONGEST_BAN, 4 * self._ban or _FIRST_BAN)

        return on_end

    def _take_back(self, call: _Call) -> None:
        self._hanging.discard(call)
        self._on_return()


class _Run:
    inside: tuple[Leash, _Call, float] | None = None  # the call under way, and when it began
    on_end: Callable[[], None] | None = None  # set once it is left behind

    def do[T](self, work: Callable[[], T]) -> T:
        _run.set(self)
        return work()

    def ended(self) -> None:
        if on_end := vars(self).pop("on_end", None):
            on_end()


_run: ContextVar[_Run] = ContextVar("run")


def supervised[T](work: Callable[[], T]) -> T:
    """
    Runs `work` on another thread, and again whenever a plugin hangs in it, which then raises `Hung` at once. So it must
    take no lock. Each leashed call does this for itself; around many calls, it saves a change of thread for each.
    """
    if _run.get(None):
        return work()
    while True:
        run = _Run()
        task = Task(partial(run.do, work), run.ended)
        while not task.wait(_LOOK_SECONDS):
            if (inside := run.inside) and time.monotonic() - inside[2] > inside[0].patience:
                run.on_end = inside[0].leave(inside[1], task)
                if task.done:
                    run.ended()
                break
        else:
            return task.result()


def interrupt_later(task: Task[Any], seconds: float) -> None:
    """This reaches only a thread that is running Python. One that waits gets the exception when it wakes."""

    def interrupt() -> None:
        import ctypes

        if thread := task.thread:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Interrupted))

    _later(seconds, interrupt)


def _later(seconds: float, step: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, step)
    timer.daemon = True
    timer.start()
