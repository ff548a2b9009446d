"""
Where a value stands in a config file, so that `exec` can read a secret without loading a YAML parser.

A location counts words and separators, not bytes, so that it does not give away how long the value is.
"""

import os
import re

Location = tuple[str, str, int, int]  # the file, its version, and the first and the end of its pieces


def locate(values: dict[str, str], files: list[str]) -> dict[str, Location | None]:
    """None for a value that is not written letter for letter, as with escapes, or whose file has only just changed."""
    from itertools import accumulate

    from openskilld.base.stamps import UNSETTLED, stamp_at

    found: dict[str, Location | None] = dict.fromkeys(values)
    for file in files if values else ():
        settled = stamp_at(file)
        content, version = _read(file)
        if settled == UNSETTLED or stamp_at(file) != settled:
            continue
        starts = {offset: at for at, offset in enumerate(accumulate(map(len, _pieces(content)), initial=0))}
        for name, value in values.items():
            wanted = value.encode(errors="surrogatepass")
            offset = content.find(wanted)
            while offset >= 0 and not (offset in starts and offset + len(wanted) in starts):
                offset = content.find(wanted, offset + 1)
            if offset >= 0:
                found[name] = file, version, starts[offset], starts[offset + len(wanted)]
    return found


def value_at(location: Location) -> str | None:
    """None if the file has changed since."""
    file, version, first, end = location
    content, current = _read(file)
    return b"".join(_pieces(content)[first:end]).decode() if current == version else None


def _pieces(content: bytes) -> list[bytes]:
    return re.split(rb"([\s'\",{}])", content)


def _read(file: str) -> tuple[bytes, str]:
    """The version is taken last, so that it shows a write that came during the read."""
    try:
        with open(file, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as opened:
            content, status = opened.read() or b"", os.fstat(opened.fileno())
    except OSError:
        return b"", ""
    return content, f"{status.st_ino}-{status.st_ctime_ns}"
