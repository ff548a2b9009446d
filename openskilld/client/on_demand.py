"""Starts a daemon for a connected agent that finds none, and stops that daemon when another is to take its place."""

import os
import time

from openskilld.base.errors import OpenskilldError
from openskilld.client.address import chosen_socket, default_socket, known_sockets
from openskilld.client.wire import Connection, Unreachable

RETRY_SECONDS = 300  # after a daemon that never came to listen
_STOP_SECONDS = 20
_STARTING = b"starting"
_KEPT = ("HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "HF_HOME", "HF_ENDPOINT")
_KEPT_FAMILIES = ("XDG_", "OPENSKILLD_", "HF_HUB_")


def claim_file(socket_path: str) -> str:
    """Locked for as long as such a daemon lives. It holds the daemon's process id once that listens."""
    return f"{socket_path}.on-demand"


def summon(agent: str, workspace: str) -> None:
    """Never waits and never fails: this call is answered without the daemon, which is there for the next."""
    try:
        Connection(timeout=0.1).close()
    except Unreachable as error:
        if not (error.surprising or error.denied):
            import contextlib

            with contextlib.suppress(OSError, OpenskilldError):
                _start(agent, workspace)


def dismiss() -> None:
    """Stops the daemon that a hook started, if there is one, and waits until it has gone."""
    import contextlib
    import signal

    deadline = time.monotonic() + _STOP_SECONDS
    for socket_path in known_sockets():
        with contextlib.suppress(OSError), open(claim_file(socket_path), "rb", buffering=0) as claim:
            told = False
            while os.fstat(claim.fileno()).st_uid == os.geteuid() and not _take(claim.fileno()):
                if not told and (pid := os.pread(claim.fileno(), 32, 0)).isdigit():
                    os.kill(int(pid), signal.SIGTERM)
                    told = True
                if time.monotonic() > deadline:
                    return
                time.sleep(0.02)


def _start(agent: str, workspace: str) -> None:
    import socket
    import subprocess

    from openskilld.base.executable import own_command
    from openskilld.base.places import Places
    from openskilld.features.agents.connections import connections_record
    from openskilld.settings.config import load_config

    places = Places.of_user()
    if agent not in connections_record(places).read() or not load_config(places).daemon.on_demand:
        return
    socket.socket(socket.AF_UNIX).close()  # a sandbox that forbids sockets says so here
    path = claim_file(chosen_socket() or default_socket())
    for folder in (os.path.dirname(path), places.state):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(os.path.dirname(path)).st_uid not in (os.geteuid(), 0):
        return
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b", buffering=0) as claim:
        if not _take(claim.fileno()):
            return
        if claim.read() == _STARTING and abs(time.time() - os.path.getmtime(path)) < RETRY_SECONDS:
            return
        claim.truncate(0)
        os.pwrite(claim.fileno(), _STARTING, 0)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
        with open(os.open(f"{places.state}/daemon.log", flags, 0o600), "wb") as log:
            # The shell leaves at once, so that the daemon is no descendant of the agent, which may kill those.
            subprocess.run(
                ["/bin/sh", "-c", '"$@" &', "sh", *own_command(), "serve", "--on-demand"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env=_environment(workspace, places.home),
                pass_fds=[claim.fileno()],  # the lock goes with it
                start_new_session=True,
            )


def _environment(workspace: str, home: str) -> dict[str, str]:
    """Where things are and how to reach registries. The agent's keys stay behind, and so does the project's PATH."""
    from openskilld.base.places import within
    from openskilld.settings.login import Login
    from openskilld.settings.trust import find_project

    top = find_project(workspace, home).top
    is_project = not within(os.path.realpath(home), top)
    path = [
        folder
        for folder in os.environ.get("PATH", os.defpath).split(os.pathsep)
        if os.path.isabs(folder) and not (is_project and within(os.path.realpath(folder), top))
    ]
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _KEPT or (name.startswith(_KEPT_FAMILIES) and not name.endswith(("TOKEN", "KEY", "SECRET")))
    }
    # Relative to the agent's folder, which the daemon does not share.
    chosen = {
        name: os.path.abspath(kept[name]) for name in ("OPENSKILLD_SOCKET", "OPENSKILLD_CONFIG") if kept.get(name)
    }
    return kept | chosen | Login.of_process().network | {"PATH": os.pathsep.join(path)}


def _take(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
