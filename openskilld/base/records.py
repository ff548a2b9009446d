"""What the user stores with us: typed and versioned JSON files, replaced atomically and edited under a lock."""

import contextlib
import json
import time
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import locked, remove_drafts, write_atomically
from openskilld.base.stamps import Disk


class Record[T](Struct, frozen=True):
    """A JSON object on disk that holds a `version` and the keys of `kind`. Each kind forbids unknown keys,
    which the next write would lose."""

    path: str
    kind: type[T]
    version: int = 1
    remedy: str = "Repair the file, or delete it to start afresh"

    def find(self, disk: Disk | None = None) -> T | None:
        """None if there is no file. Raises `OpenskilldError` with the path and the cause."""
        if disk:
            disk.watch(self.path)
        try:
            # Not msgspec's decoder, which refuses the escapes that stand for a file name outside UTF-8.
            with open(self.path, "rb") as file:
                content = json.load(file)
            found = content.pop("version", None) if isinstance(content, dict) else None
            if not isinstance(found, int):
                raise ValueError("it has no format version")
            if found <= self.version:
                return msgspec.convert(content, self.kind)
            cause = f"format version {found} is from a later release. Upgrade openskilld"
        except FileNotFoundError, NotADirectoryError:
            return None
        except (OSError, ValueError, RecursionError) as error:
            cause = f"{error}. {self.remedy}"
        raise OpenskilldError("bad_record", f"Cannot read {self.path}: {cause}.", 500)

    def read(self, disk: Disk | None = None) -> T:
        """A missing file reads as an empty record."""
        return self.find(disk) or self.kind()

    def text(self, content: T) -> str:
        return json.dumps({"version": self.version, **msgspec.to_builtins(content)}, indent=1) + "\n"

    def write(self, content: T) -> None:
        write_atomically(self.path, self.text(content).encode())

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with locked(f"{self.path}.lock"):
            remove_drafts(self.path)
            yield

    @contextlib.contextmanager
    def edit(self) -> Iterator[T]:
        with self.lock():
            yield (content := self.read())
            self.write(content)


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
