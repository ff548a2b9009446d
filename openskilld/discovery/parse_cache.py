"""
Keeps what was parsed from a large root for the next process. That process still reads every file, and uses an entry
only for the very same content, so the cache cannot make an answer stale.
"""

import contextlib
import glob
import hashlib
import os
import zlib
from collections.abc import Iterable, Mapping
from functools import cache

import msgspec

import openskilld.skill
from openskilld.base.files import write_to_cache
from openskilld.base.stamps import current_stamps
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Found

_WORTH_KEEPING = 200  # files that had to be parsed
_SUM_BYTES = 4


class ParseCache:
    def __init__(self, cache_folder: str, root: Root) -> None:
        name = hashlib.sha256(ascii((root.path, root.commands)).encode()).hexdigest()[:24]
        self._path = os.path.join(cache_folder, "parsed", f"v1-{name}.msgpack")

    def read(self) -> dict[str, Found]:
        """Empty if it is absent, damaged or from another parser."""
        with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
            if file.read(_SUM_BYTES) == _checksum(content := file.read()):
                files = msgspec.msgpack.decode(content, type=list[SkillFile])
                return {each.path: Found(_with_one_path(each), "") for each in files}
        return {}

    def update(self, earlier: Mapping[str, Found], found: Iterable[Found]) -> None:
        """`earlier` is what `read` gave."""
        files = [each.file for each in found if each.file.skill]
        if sum([each.path not in earlier or earlier[each.path].file is not each for each in files]) >= _WORTH_KEEPING:
            with contextlib.suppress(OSError, ValueError):
                content = msgspec.msgpack.encode(files)
                write_to_cache(self._path, _checksum(content) + content)


def _with_one_path(file: SkillFile) -> SkillFile:
    if file.real_path == file.path:
        file.real_path = file.path  # one string in memory, as after a walk
    return file


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, _parser_mark()).to_bytes(_SUM_BYTES)


@cache
def _parser_mark() -> int:
    """From the parser's own files, since an install from git can bring new rules for lures under the same version."""
    files = glob.glob(f"{glob.escape(openskilld.skill.__path__[0])}/**/*.py", recursive=True)
    return zlib.crc32(ascii(current_stamps(sorted(files))).encode())
