"""
A file in which one process leaves what it has worked out for the next. It belongs in the state folder: sandboxes often
let their programs write to caches, and this decides what is held and what is installed.
"""

import contextlib
import glob
import hashlib
import os
import zlib
from functools import cache

import msgspec

from openskilld.base.files import write_to_cache
from openskilld.base.stamps import current_stamps

_SUM_BYTES = 4


class SavedWork[T]:
    """`code` names our packages that did the work. What other code saved does not count, nor what is damaged."""

    def __init__(self, state: str, key: object, kind: type[T], code: tuple[str, ...]) -> None:
        name = hashlib.sha256(ascii((code, key)).encode()).hexdigest()[:24]
        self._path, self._kind, self._code = os.path.join(state, "parsed", f"v1-{name}.msgpack"), kind, code

    def read(self) -> T | None:
        with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
            if file.read(_SUM_BYTES) == self._checksum(content := file.read()):
                return msgspec.msgpack.decode(content, type=self._kind)
        return None

    def write(self, value: T) -> None:
        """It only saves time, so a failure is passed over."""
        with contextlib.suppress(OSError, ValueError):
            content = msgspec.msgpack.encode(value)
            write_to_cache(self._path, self._checksum(content) + content)

    def _checksum(self, content: bytes) -> bytes:
        return zlib.crc32(content, _code_mark(self._code)).to_bytes(_SUM_BYTES)


@cache
def _code_mark(packages: tuple[str, ...]) -> int:
    """From their files, since an install from git can bring new rules under the same version."""
    top = glob.escape(os.path.dirname(os.path.dirname(__file__)))
    files = [file for package in ("base", *packages) for file in glob.glob(f"{top}/{package}/**/*.py", recursive=True)]
    return zlib.crc32(ascii(current_stamps(sorted(files))).encode())
