"""Tells a config that was changed from one that is half saved, or was lost. Either would allow more than before."""

import errno
import fcntl
import os
import signal
import sys
import time

from openskilld.base.errors import OpenskilldError
from openskilld.base.stamps import Disk
from openskilld.skill.model import Value

_LONGEST_SAVE = 5  # seconds
_NOTHING = frozenset((b"---", b"...", b"null", b"none", b"~", b"[]", b"''", b'""'))  # as YAML tools write it
_ON_PURPOSE = "If you meant that, reload or restart the daemon."


class SaveGuard:
    """Remembers how long each file was when the config was last good."""

    def __init__(self) -> None:
        self._good: dict[str, int] = {}
        self._seen: dict[str, int] = {}
        self._blanks: dict[str, list[str]] = {}
        self.remarks: list[str] = []  # about the last good config

    def check(self, path: str, content: bytes | None, disk: Disk) -> None:
        """Raises `OpenskilldError`. `content` is None where there is no file."""
        kept, before = (content or b"").removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r\n"), self._good.get(path, 0)
        length = 0 if _NOTHING.issuperset(kept.lower().split()) else len(kept)
        self._seen[path] = length
        if content is not None and length < max(before, 1) and _is_being_written(path, content):
            disk.distrust(path)  # closing the file changes no stamp
            raise OpenskilldError("bad_config", f"{path} is still being saved.", 500)
        if before and not length:
            raise OpenskilldError(
                "bad_config", f"{path} is {'gone' if content is None else 'empty'}. {_ON_PURPOSE}", 500
            )

    def turn_off_blanks(self, path: str, typed: Value) -> None:
        """A switch that is on by default must not be on because its value is missing."""
        top, blanks = _mapping(typed), self._blanks.setdefault(path, [])
        blanks.clear()
        if str(top.get("install", "")).lower() == "none":
            top["install"] = {"auto": "false"}
        entries = [(f"skills.{name}", entry, "enabled") for name, entry in _mapping(top.get("skills")).items()]
        for where, holder, key in (("install", top.get("install"), "auto"), *entries):
            if isinstance(holder, dict) and holder.get(key) == "":
                holder[key] = "false"
                blanks.append(f"{path}: `{where}.{key}` has no value, so it counts as false. Write true or false.")

    def accept(self) -> None:
        """The files that were just checked made a good config."""
        self._good = self._seen.copy()
        self.remarks = [remark for remarks in self._blanks.values() for remark in remarks]


def _mapping(value: Value | None) -> dict[str, Value]:
    return value if isinstance(value, dict) else {}


def _is_being_written(path: str, content: bytes) -> bool:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return os.path.isfile(path) and (_has_writer(file.fileno()) or file.read() != content)
    except OSError:
        return True


def _has_writer(descriptor: int) -> bool:
    """Linux refuses its owner a read lease on a local file that any process has open for writing."""
    # A network file system may refuse every lease, so only a file that has just changed is asked about.
    if sys.platform == "linux" and time.time() - os.fstat(descriptor).st_ctime < _LONGEST_SAVE:
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would end this process
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False
