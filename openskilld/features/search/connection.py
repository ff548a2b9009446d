"""Starts the process that holds the model, and talks to it without ever waiting past a deadline."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator

import msgspec

from openskilld.features.search.models import ModelFiles
from openskilld.features.search.protocol import Order, framed, read_frame

IDLE_SECONDS = 180.0

_STUCK_SECONDS = 60
# glibc would keep the buffers that loading the model has freed.
_LEAN = {"MALLOC_MMAP_THRESHOLD_": "500000", "MALLOC_TRIM_THRESHOLD_": "4000000", "MALLOC_ARENA_MAX": "1"}


class ModelRefused(Exception):
    """The files are no model that we can run."""


class WorkerConnection:
    """For one thread at a time. `ask` raises `TimeoutError` while it is busy, and `EOFError` once it has gone."""

    def __init__(self, files: ModelFiles, cache: str) -> None:
        self.files = files
        self.loaded = False
        self.groups: dict[int, None] = {}  # those that it has been told of, oldest first
        self._socket, theirs = socket.socketpair()
        weakref.finalize(self, self._socket.close)
        self._owed_since: float | None = time.monotonic()  # it begins by saying whether it could load the model
        arguments = [str(IDLE_SECONDS), cache, files.key, files.graph, files.tokenizer]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", *arguments],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                env=os.environ | _LEAN,
                cwd="/",
                start_new_session=True,
            )
        threading.Thread(target=self._process.wait, name="model", daemon=True).start()

    @property
    def running(self) -> bool:
        return self._process.returncode is None

    def ask[T](self, order: Order, kind: type[T], deadline: float) -> T:
        if self._owed_since is not None:
            late = self._receive(deadline)
            if not self.loaded and (problem := msgspec.msgpack.decode(late, type=str)):
                raise ModelRefused(problem)
            self.loaded = True
        self._owed_since = time.monotonic()
        with self._ended_by_errors():
            self._socket.settimeout(_STUCK_SECONDS)
            self._socket.sendall(framed(order))
        return msgspec.msgpack.decode(self._receive(deadline), type=kind)

    def stop(self) -> None:
        self._process.kill()

    def _receive(self, deadline: float) -> bytes:
        assert self._owed_since is not None
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        if not waiting.poll(1000 * max(0, min(deadline, self._owed_since + _STUCK_SECONDS) - time.monotonic())):
            if time.monotonic() < self._owed_since + _STUCK_SECONDS:
                raise TimeoutError
            self.stop()
        with self._ended_by_errors():
            frame, self._owed_since = read_frame(self._socket.recv), None
        return frame

    @contextlib.contextmanager
    def _ended_by_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self.stop()
            raise EOFError from None
