"""Writes files so that no reader sees half of one, and keeps writers out of each other's way."""

import contextlib
import fcntl
import glob
import os
import stat
import time
import zlib
from collections.abc import Iterator

_UNUSED_SECONDS = 14 * 24 * 3600


def write_atomically(path: str, content: bytes, mode: int = 0o600, *, durable: bool = True) -> None:
    """
    Readers see the old file or the new one, even after a kill or on a full disk. A link stays a link.
    A cache, whose reader checks it, need not be `durable` against a power cut.
    """
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = _draft(path, os.urandom(4).hex())
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            if durable:
                os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise OSError(error.errno, error.strerror, path) from error


def write_to_cache(path: str, content: bytes) -> None:
    """A new file also clears out those beside it that have been neither read nor written for two weeks."""
    is_new = not os.path.exists(path)
    write_atomically(path, content, durable=False)
    for entry in list(os.scandir(os.path.dirname(path))) if is_new else ():
        if time.time() - max(entry.stat().st_atime, entry.stat().st_mtime) > _UNUSED_SECONDS:
            os.unlink(entry.path)


def rewrite(path: str, content: bytes) -> None:
    """For a file that the user keeps: its mode and its links stay, and a full disk leaves it as it was."""
    status = os.stat(path) if os.path.exists(path) else None
    if status is None or status.st_nlink == 1:
        write_atomically(path, content, stat.S_IMODE(status.st_mode) if status else 0o600)
        return
    # Replacing the file would part it from its other hard links.
    with open(path, "r+b", buffering=0) as file:
        before = file.read()

        def put(part: bytes, at: int) -> None:
            while part:
                written = os.pwrite(file.fileno(), part, at)
                part, at = part[written:], at + written
            os.fsync(file.fileno())

        try:
            put(content[len(before) :], len(before))  # what needs new room goes first
            put(content[: len(before)], 0)
        except OSError as error:
            with contextlib.suppress(OSError):
                file.truncate(len(before))
                put(before, 0)
            raise OSError(error.errno, error.strerror, path) from error
        file.truncate(len(content))


def checksum(path: str) -> int:
    """Tells a cached file that is damaged from a whole one."""
    total = 0
    with open(path, "rb") as file:
        while chunk := file.read(1 << 18):
            total = zlib.crc32(chunk, total)
    return total


def remove_drafts(path: str) -> None:
    """Deletes what killed writers of `path` left behind. Call it under their lock."""
    for draft in glob.glob(_draft(glob.escape(os.path.realpath(path)), "*")):
        os.unlink(draft)


def _draft(path: str, mark: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{mark}.tmp")


@contextlib.contextmanager
def locked(lock_file: str) -> Iterator[None]:
    """Excludes other threads and processes. The kernel lets go when the holder dies."""
    os.makedirs(os.path.dirname(lock_file), mode=0o700, exist_ok=True)
    with open(os.open(lock_file, os.O_RDWR | os.O_CREAT, 0o600), "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def names_in(folder: str) -> list[str]:
    """Empty where there is no such folder. One that cannot be listed raises."""
    return os.listdir(folder) if os.path.isdir(folder) else []
