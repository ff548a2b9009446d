"""A scratch home and workspace that every contender runs in, and the clocks."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from openskilld.base.executable import own_command
from openskilld.client.wire import Connection, Unreachable


class Stage:
    """The skills are in the workspace's `skills/`, and linked from `.claude/skills` for tools that look there."""

    def __init__(self, folder: Path) -> None:
        self.home = folder / "home"
        self.workspace = folder / "workspace"
        self.skills = self.workspace / "skills"
        self.socket = str(folder / "socket")
        for made in (self.home, self.skills, self.workspace / ".claude", self.workspace / ".git"):
            made.mkdir(parents=True)
        (self.workspace / ".claude/skills").symlink_to(self.skills)
        (folder / "config.yaml").write_text("sources: {bundled: false}\ninstall: {auto: false}\n")
        self.env = {
            "HOME": str(self.home),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "OPENSKILLD_SOCKET": self.socket,
            "OPENSKILLD_CONFIG": str(folder / "config.yaml"),
            "DO_NOT_TRACK": "1",
            "NO_UPDATE_NOTIFIER": "1",
            "OPENCLAW_NO_AUTO_UPDATE": "1",
        }

    def run(self, *command: object, input: str = "", cwd: Path | None = None, fine: tuple[int, ...] = (0,)) -> str:
        arguments = list(map(str, command))
        done = subprocess.run(
            arguments, env=self.env, cwd=cwd or self.workspace, input=input.encode(), capture_output=True
        )
        if done.returncode not in fine:
            raise RuntimeError(f"{' '.join(arguments[:3])} failed: {done.stderr.decode()[-2000:]}")
        return done.stdout.decode()


@contextlib.contextmanager
def running(stage: Stage) -> Iterator[subprocess.Popen]:
    """The daemon, once it takes connections. Its log goes to `log` in the stage's home."""
    with (
        open(stage.home / "log", "ab") as log,
        subprocess.Popen([*own_command(), "serve"], env=stage.env, stderr=log) as daemon,
    ):
        try:
            while True:
                assert daemon.poll() is None, (stage.home / "log").read_text()
                with contextlib.suppress(Unreachable):
                    Connection(stage.socket).close()
                    break
                time.sleep(0.002)
            yield daemon
        finally:
            daemon.terminate()


def timed(job: Callable[[], object]) -> float:
    """Milliseconds."""
    began = time.perf_counter()
    job()
    return (time.perf_counter() - began) * 1000


def median_ms(job: Callable[[], object], seconds: float = 1.0, least: int = 5) -> float:
    """After one run that is not counted, repeats `job` for about `seconds`."""
    job()
    times: list[float] = []
    while len(times) < least or (sum(times) < seconds * 1000 and len(times) < 2000):
        times.append(timed(job))
    return statistics.median(times)
