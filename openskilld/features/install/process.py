"""Runs an installer's commands: a minimal environment, a time limit, a log, and no process left behind."""

import contextlib
import os
import select
import shlex
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TextIO

from msgspec import Struct, field

from openskilld.base.text import printable, without_credentials
from openskilld.features.install.installer import InstallFailed
from openskilld.pipeline.machine import Machine
from openskilld.settings.login import Login

MAX_LOG_BYTES = 1024 * 1024

# These say where the user's own package manager settings and toolchains are.
_INHERITED = ("USER", "LOGNAME", "XDG_CONFIG_HOME", "CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOENV")
# Its standard input closes however we die, SIGKILL included.
_GUARD = 'read _; kill -s KILL -- "-$0"'


class Stopped(Exception):
    """The daemon is shutting down, or nothing needs the install any more. That is no fault of the recipe."""


def minimal_environment(machine: Machine, login: Login) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **login.network,
        "HOME": machine.places.home,
        "PATH": os.pathsep.join(machine.path),
        "LANG": "C.UTF-8",
        "GIT_TERMINAL_PROMPT": "0",
    }


class ProcessRunner(Struct):
    environment: Mapping[str, str]
    folder: str
    seconds: float
    file: TextIO
    echo: Callable[[str], None] = lambda line: None
    stop: threading.Event = field(default_factory=threading.Event)
    sudo: Sequence[str] = ()  # goes before each command
    began: float = field(default_factory=time.monotonic)
    running: tuple[str, int] | None = None  # the name and process id of the current command

    def log(self, line: str) -> None:
        line = printable(without_credentials(line.expandtabs()))[:2000]
        if self.file.tell() > MAX_LOG_BYTES:
            self.file.seek(0)
            self.file.truncate()
        print(line, file=self.file, flush=True)
        self.echo(line)

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped
        if time.monotonic() - self.began > self.seconds:
            raise InstallFailed(f"it did not finish within {self.seconds:g} seconds")

    def run(self, command: Sequence[str]) -> None:
        name, command = os.path.basename(command[0]), [*self.sudo, *command]
        self.log(f"$ {shlex.join(command)}")
        last: deque[str] = deque(maxlen=50)
        with self._started(command) as process:
            for line in self._lines(process):
                self.log(line)
                last.append(line)
        if process.returncode:
            failure = InstallFailed(f"{name} exited with status {process.returncode}", "\n".join(last))
            raise InstallFailed(failure.known_cause or str(failure), failure.output)

    def ask(self, command: Sequence[str]) -> str:
        with self._started(command) as process:
            output = "\n".join(self._lines(process))
        return "" if process.returncode else output

    @contextlib.contextmanager
    def _started(self, command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
        # sudo must keep the terminal to ask for a password, and passes a signal on to its command.
        alone = not self.sudo
        with contextlib.ExitStack() as stack:
            process = stack.enter_context(
                subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=alone,
                )
            )
            if alone:
                stack.callback(_end_group, process.pid)
                guard = ["/bin/sh", "-c", _GUARD, str(process.pid)]
                stack.enter_context(
                    subprocess.Popen(guard, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)
                )
            else:
                stack.callback(process.terminate)
            self.running = (os.path.basename(command[0]), process.pid)
            stack.callback(setattr, self, "running", None)
            yield process

    def _lines(self, process: subprocess.Popen[bytes]) -> Iterator[str]:
        """Ends when the command does, even if a process that it started still holds the pipe."""
        assert process.stdout is not None
        pipe, rest = process.stdout.fileno(), b""
        while True:
            self.check()
            ended = process.poll() is not None
            readable = select.select([pipe], [], [], 0 if ended else 0.1)[0]
            if chunk := os.read(pipe, 65_536) if readable else b"":
                *lines, rest = (rest[-65_536:] + chunk).split(b"\n")
                yield from filter(None, map(_as_seen, lines))
            elif ended:
                break
            elif readable:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)  # it has closed its output, and will most likely exit at once
        yield from filter(None, [_as_seen(rest)])


def _as_seen(line: bytes) -> str:
    """A progress bar writes over itself, and only its last state matters."""
    return line.rstrip().rpartition(b"\r")[2].decode(errors="replace")


def _end_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
