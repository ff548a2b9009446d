"""The skill files of one root, kept current at the cost of one `stat` a file."""

import os
from collections.abc import Callable
from itertools import compress
from operator import ne

from msgspec import Struct

from openskilld.base.stamps import Checked, current_stamps
from openskilld.discovery.file import SkillFile, read_skill_file
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Found, Walk


class Scan(Struct, frozen=True):
    files: tuple[SkillFile, ...] = ()
    warnings: tuple[str, ...] = ()


class Tree(Checked[Scan]):
    def __init__(self, root: Root, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.root = root
        self._on_change = on_change
        self._value = Scan()
        self._real_path = ""
        self._found: dict[str, Found] = {}
        self._stamps: dict[str, int] = {}
        self._paths: list[bytes] = []  # the keys of `_stamps`, encoded once instead of in every `stat`

    def _check(self) -> Scan:
        current, recorded = current_stamps(self._paths), list(self._stamps.values())
        # A folder above the root can be moved, and a link to it mended, without changing any stamp.
        real_path = os.path.realpath(self.root.path)
        moved = real_path != self._real_path
        if current == recorded and not moved:
            return self._value
        changed = list(compress(self._stamps, map(ne, current, recorded)))
        warnings = self._value.warnings
        if moved or not all(map(self._reread, changed)):
            unchanged = self._stamps.copy()
            for path in changed:
                del unchanged[path]
            walk = Walk(self.root, real_path, self._found, unchanged).run()
            self._real_path, self._paths = real_path, list(map(os.fsencode, walk.stamps))
            self._found, self._stamps, warnings = walk.found, walk.stamps, tuple(walk.warnings)
        scan = Scan(tuple([found.file for found in self._found.values()]), warnings)
        if scan == self._value:
            return self._value
        self._on_change()
        return scan

    def _reread(self, path: str) -> bool:
        """Takes in a plain edit without walking the root. False when the change may be more than that."""
        found = self._found.get(path)
        if not found or not found.location:
            return False
        if os.path.realpath(os.path.dirname(path)) != os.path.dirname(found.location):
            return False
        read = read_skill_file(self.root, path, found.location, found.file.folder_name, found.file)
        if read:
            self._found[path], self._stamps[path] = Found(read[0], found.location), read[1]
        return read is not None
