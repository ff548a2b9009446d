"""One settings file in memory. It keeps its byte order mark and line endings through every change."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.stamps import Disk, read_regular
from openskilld.features.agents.editing import toml
from openskilld.features.agents.editing.jsonc import Jsonc, KeyPath

MAX_BYTES = 16 * 1024 * 1024
_JSON5 = (".json5", "/openclaw.json")

Splice = tuple[int, int, str]  # put the text in place of `start:end`


def read_text(path: str) -> str | None:
    """None if there is no such file."""
    try:
        return read_regular(os.path.realpath(path), MAX_BYTES)[0].decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise refusal(path, "it is not UTF-8") from None
    except Unreadable:
        raise refusal(path, f"it is not a regular file of at most {MAX_BYTES // 2**20} MB") from None


def is_read_only(path: str) -> bool:
    """The mode counts for root too. A file that is not there yet is as its folder is."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222)


def refusal(path: str, cause: str) -> OpenskilldError:
    message = f"Cannot use {path}: {cause}. Nothing was changed. Repair the file, then run the command again."
    return OpenskilldError("bad_settings", message, 422)


def lookup(value: Any, *path: str | int) -> Any:
    """What lies at `path`, or None."""
    for key in path:
        try:
            value = None if isinstance(value, str) else value[key]
        except LookupError, TypeError:
            return None
    return value


def lookup_list(value: Any, *path: str | int) -> list[Any]:
    """The list at `path`. Anything else counts as an empty one."""
    return found if isinstance(found := lookup(value, *path), list) else []


def peek(path: str, disk: Disk | None = None) -> dict[str, object]:
    """A file's settings, for a reader who can do without them. A broken file is its own program's to report."""
    if disk:
        disk.watch(path)
    try:
        return SettingsFile(path, read_text(path) or "").value
    except OpenskilldError, OSError:
        return {}


class SettingsFile:
    """`undo` holds the splices that lead back to the first text, in the order to apply them."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.undo: list[Splice] = []
        self._syntax = toml if path.endswith(".toml") else Jsonc(json5=path.endswith(_JSON5))
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self._plain = text.removeprefix(self._mark).replace(self._newline, "\n")
        if self._syntax is not toml and not self._plain.strip():
            self._plain = "{}\n"
        self.value = self._load()

    def get(self, path: KeyPath) -> Any:
        return lookup(self.value, *path)

    def put(self, path: KeyPath, value: object) -> KeyPath:
        """Makes any parents that are missing, and returns the path of the outermost thing that it wrote."""
        parent, key = self.get(path[:-1]), path[-1]
        if parent is None:
            return self.put(path[:-1], {key: value} if isinstance(key, str) else [value])
        if not isinstance(parent, dict if isinstance(key, str) else list):
            wanted = "an object" if isinstance(key, str) else "a list"
            raise refusal(self.path, f"`{'.'.join(map(str, path[:-1]))}` is not {wanted}")
        self._become(self._syntax.put(self._plain, path, value))
        return path

    def drop(self, path: KeyPath) -> None:
        self._become(self._syntax.drop(self._plain, path))

    def exchange(self, path: KeyPath, old: Collection[str], new: Mapping[str, object] | list[str]) -> None:
        """In the JSON object or list at `path`, drops the keys or items `old` and appends `new`."""
        assert isinstance(self._syntax, Jsonc)
        self._become(self._syntax.exchange(self._plain, path, old, new))

    def _become(self, plain: str) -> None:
        old, new = self.text, self._mark + plain.replace("\n", self._newline)
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        self.undo.insert(0, (head, len(new) - tail, old[head : len(old) - tail]))
        self.text, self._plain = new, plain
        self.value = self._load()

    def _load(self) -> dict[str, object]:
        try:
            value = self._syntax.load(self._plain)
        except ValueError as error:
            raise refusal(self.path, f"it does not parse ({error})") from None
        except RecursionError:
            raise refusal(self.path, "it is nested too deeply") from None
        if not isinstance(value, dict):
            raise refusal(self.path, "it does not hold an object")
        return value


def _shared(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071  (characters are what is meant)
