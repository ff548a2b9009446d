"""
Adds a line to the file of uses, because rewriting a `Record` would make each load wait for the disk.
A quick `exec` does this itself, so it imports nothing heavy.
"""

import json
import os

from openskilld.base.files import locked

VERSION = 1

_MERGE_BYTES = 64 * 1024


def append(path: str, skill: str, repository: str, now: int) -> None:
    """Raises `OSError`, or `ValueError` for a file in another format."""
    with locked(f"{path}.lock"), open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b") as file:
        header = _line({"version": VERSION, "since": counted_since(file.readline()) or now})
        before = file.seek(0, os.SEEK_END)
        # A full disk may have left half a line.
        opening = header if not before else b"" if os.pread(file.fileno(), 1, before - 1) == b"\n" else b"\n"
        after = before + os.write(
            file.fileno(), opening + _line({"skill": skill, "repository": repository, "last": now})
        )
        if after // _MERGE_BYTES > before // _MERGE_BYTES:
            from openskilld.features.usage.record import merge_lines

            merge_lines(path, header, now)


def counted_since(first_line: bytes) -> int | None:
    """None for an empty file. Raises `ValueError` for one in another format."""
    if not first_line:
        return None
    match json.loads(first_line):
        case {"version": int(version)} if version > VERSION:
            raise ValueError(f"format version {version} is from a later release")
        case {"version": int(), "since": int(since)}:
            return since
    raise ValueError("its first line gives no format version")


def _line(fields: dict[str, object]) -> bytes:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
