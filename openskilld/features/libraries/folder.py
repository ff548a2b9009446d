"""The scripts and manifests in a skill's folder."""

import os
import re
from collections import deque
from itertools import islice

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import Disk, read_regular
from openskilld.discovery.file import SkillFile, describe
from openskilld.discovery.root import Root
from openskilld.discovery.walk import DEPENDENCY_FOLDERS

MAX_ENTRIES = 2000  # looked at, folders included
MAX_BYTES = 16 * 1024 * 1024  # read in all

_NOT_RUN = DEPENDENCY_FOLDERS | {"tests", "test", "__tests__", "fixtures"}
_SCRIPT_LINE = re.compile(rb"#![^\n]*?\b(?:(python|uv run)|node|bun|tsx)")


class SkillFolder:
    """Names are relative to the folder. Whatever cannot be read is told in `problems`."""

    def __init__(self, file: SkillFile, root: Root, disk: Disk) -> None:
        self.path, self.main_file = os.path.split(file.path)
        self.files: list[str] = []  # shallowest first
        self.problems: list[tuple[str, str]] = []  # each file with the cause
        self._root, self._disk, self._room, self._real_main_file = root, disk, MAX_BYTES, file.real_path
        # A command file, or a stray SKILL.md in a `skills` folder, lies among other skills and owns none of them.
        if not (root.commands or (self.path == root.path and self.path.endswith("/skills"))):
            self._walk()

    def instructions(self) -> str:
        """SKILL.md is not stamped here: the catalog is made again when it changes."""
        try:
            return _decoded(read_regular(self._real_main_file)[0])
        except OSError, Unreadable:
            return ""

    def text(self, name: str, limit: int = 1024 * 1024) -> str:
        try:
            if not self._root.holds(os.path.realpath(path := os.path.join(self.path, name))):
                raise Unreadable(self._root.refusal())
            if self._room < 0:
                raise Unreadable(f"the skill has more than {MAX_BYTES // 2**20} MB of scripts")
            content = self._disk.read(path, limit)
        except (OSError, Unreadable) as error:
            self.problems.append((name, error.cause if isinstance(error, Unreadable) else describe(error)))
            return ""
        self._room -= len(content)
        return _decoded(content)

    def language_of(self, name: str) -> str:
        """`python`, `node` or nothing: by the file's ending, or without one by its `#!` line."""
        if ending := os.path.splitext(name)[1]:
            is_node = ending in (".js", ".mjs", ".cjs", ".ts", ".mts") and not name.endswith((".d.ts", ".min.js"))
            return "python" if ending == ".py" else "node" if is_node else ""
        try:
            line = _SCRIPT_LINE.match(self._disk.read(os.path.join(self.path, name)))
        except OSError, Unreadable:
            return ""
        return "" if not line else "python" if line[1] else "node"

    def _walk(self) -> None:
        folders, room = deque([""]), MAX_ENTRIES
        while folders and room:
            prefix = folders.popleft()
            self._disk.watch(path := os.path.join(self.path, prefix))
            try:
                with os.scandir(path) as listing:
                    entries = {entry.name: entry for entry in islice(listing, room)}
            except OSError:
                continue
            room -= len(entries)
            if prefix and ("pyvenv.cfg" in entries or "SKILL.md" in entries):
                continue
            for name, entry in sorted(entries.items()):
                if name[0] == "." or name in _NOT_RUN:
                    continue
                if not os.path.isdir(entry) if entry.is_symlink() else not entry.is_dir():
                    self.files.append(prefix + name)
                elif not entry.is_symlink() or (not prefix and self._root.holds(os.path.realpath(entry))):
                    folders.append(f"{prefix}{name}/")
        if not room:
            self.problems.append((self.main_file, f"only the first {MAX_ENTRIES:,} files were searched for scripts"))


def _decoded(content: bytes) -> str:
    # PowerShell's `pip freeze > requirements.txt` writes UTF-16.
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return content.decode(encoding, "replace").replace("\r\n", "\n")
