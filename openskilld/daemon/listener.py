"""Claims the socket: only its owner can open it, a live daemon keeps it, and a dead one's is taken over."""

import contextlib
import fcntl
import os
import socket
import stat
import sys
from collections.abc import Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.base.stamps import identity
from openskilld.client.address import chosen_socket, default_socket, signpost

BACKLOG = 1024
_LONGEST_PATH = 107 if sys.platform == "linux" else 103  # bytes


@contextlib.contextmanager
def listening(inherited: socket.socket | None) -> Iterator[socket.socket]:
    with inherited or _claimed() as listener:
        if not chosen_socket():
            _leave_signpost(os.fsdecode(listener.getsockname()))
        yield listener


@contextlib.contextmanager
def _claimed() -> Iterator[socket.socket]:
    path = chosen_socket() or default_socket()
    if len(os.fsencode(path)) > _LONGEST_PATH:
        raise _cannot(path, f"a socket's path holds at most {_LONGEST_PATH} bytes")
    folder = os.path.dirname(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if {os.stat(folder).st_uid, os.lstat(folder).st_uid} - {os.geteuid(), 0}:
        raise _cannot(path, "another user owns its folder")
    # The lock settles a race between two daemons that both find the socket dead.
    with open(os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _already_running(path) from None
        # This user's daemon may be a service, or have been started with another XDG_RUNTIME_DIR.
        for known in (path,) if chosen_socket() else (path, os.path.realpath(signpost())):
            if _is_live(known):
                raise _already_running(known)
        with _bound(path) as listener:
            ours = identity(path)
            try:
                yield listener
            finally:
                if identity(path) == ours:
                    os.unlink(path)


def _bound(path: str) -> socket.socket:
    if os.path.lexists(path):
        if not stat.S_ISSOCK(os.lstat(path).st_mode):
            raise _cannot(path, "something that is not a socket is there")
        if os.lstat(path).st_uid != os.geteuid():
            raise _cannot(path, "another user owns the socket that is there")
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)  # nobody can connect before `listen`
    listener.listen(BACKLOG)
    return listener


def _is_live(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except BlockingIOError, TimeoutError:
            return True
        except OSError:
            return False
    return True


def _leave_signpost(path: str) -> None:
    link = signpost()
    with contextlib.suppress(OSError):  # a read-only home still has the well-known places
        os.makedirs(os.path.dirname(link), mode=0o700, exist_ok=True)
        if os.path.islink(link):
            os.unlink(link)
        os.symlink(path, link)


def _already_running(path: str) -> OpenskilldError:
    message = f"A daemon is already listening on {path}. See `openskilld status`, or stop that one first."
    return OpenskilldError("already_running", message, 409)


def _cannot(path: str, cause: str) -> OpenskilldError:
    return OpenskilldError(
        "bad_socket", f"Cannot listen on {path}: {cause}. Set OPENSKILLD_SOCKET to another path.", 500
    )
