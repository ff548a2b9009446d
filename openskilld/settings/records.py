"""What the user stores with us: versioned JSON files, replaced atomically and edited under a lock."""

import contextlib
import fcntl
import glob
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from openskilld.errors import OpenskilldError


def write_atomically(path: str, content: bytes, mode: int = 0o600) -> None:
    """Readers see the old file or the new one, even after a kill or on a full disk. A link stays a link."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = _draft(path, os.urandom(4).hex())
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise OSError(error.errno, error.strerror, path) from error


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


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


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object on disk with a `version` key. A missing file reads as an empty object."""

    path: str
    version: int = 1

    def read(self) -> dict[str, Any]:
        try:
            with open(self.path, "rb") as file:
                content = json.load(file)
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError) as error:
            raise self._unreadable(f"{error}. Repair the file, or delete it to start afresh") from error
        found = content.pop("version", None) if isinstance(content, dict) else None
        if not isinstance(found, int):
            raise self._unreadable("it has no format version. Repair the file, or delete it to start afresh")
        if found > self.version:
            raise self._unreadable(f"format version {found} is from a later release. Upgrade openskilld")
        return dict(content)

    def write(self, content: dict[str, Any]) -> None:
        text = json.dumps({"version": self.version, **content}, indent=1)
        write_atomically(self.path, f"{text}\n".encode())

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with locked(f"{self.path}.lock"):
            for draft in glob.glob(_draft(glob.escape(os.path.realpath(self.path)), "*")):
                os.unlink(draft)  # left by a writer that was killed
            yield

    @contextlib.contextmanager
    def edit(self) -> Iterator[dict[str, Any]]:
        with self.lock():
            content = self.read()
            yield content
            self.write(content)

    def _unreadable(self, cause: str) -> OpenskilldError:
        return OpenskilldError("bad_record", f"Cannot read {self.path}: {cause}.", 500)
