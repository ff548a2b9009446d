"""The caller's machine as gates see it."""

import os
import sys
from collections.abc import Mapping

from openskilld.base.places import Places
from openskilld.base.stamps import UNSETTLED, Disk
from openskilld.skill.model import Value


class Machine:
    """Each path looked at is watched, so verdicts are judged again when one of them changes."""

    def __init__(
        self,
        os_name: str,
        path: str,
        login_path: str,
        variables: frozenset[str],
        settings: Mapping[str, Value],
        places: Places,
        disk: Disk,
    ) -> None:
        self.os = os_name
        self.path = _folders(path)
        self.login_path = _folders(login_path)  # unlike `path`, no request can choose this
        self.variables = variables
        self.settings = settings
        self.places = places
        self.disk = disk
        self._found: dict[str, str | None] = {}
        self._absent: set[str] = set()  # in no folder of PATH, so those folders' stamps vouch for it

    def at_login(self) -> Machine:
        """With this host's own OS and the login PATH. What is looked at through it is watched here too."""
        path = os.pathsep.join(self.login_path)
        return Machine(sys.platform, path, path, self.variables, self.settings, self.places, self.disk)

    def watch(self, path: str) -> None:
        """Call this before looking at a file or folder that a verdict depends on. It need not exist."""
        self.disk.watch(path)

    def which(self, binary: str) -> str | None:
        """Where `binary` is on the caller's PATH. It is never run to find out."""
        if binary not in self._found:
            self._found[binary] = self._search(binary)
        return self._found[binary]

    def finds_otherwise(self, other: Machine, binaries: set[str]) -> set[str]:
        """Those that only one of the two has. `other` does not look again, since its PATH may have stalled."""
        if (absent := binaries & other._absent) and self._has_the_folders_of(other):
            self._found |= dict.fromkeys(absent)
            self._absent |= absent
        return {each for each in binaries if bool(self.which(each)) != bool(other._found.get(each))}

    def is_executable(self, path: str) -> bool:
        return self.disk.is_executable(path)

    def _search(self, binary: str) -> str | None:
        if "/" in binary:
            return binary if binary.startswith("/") and self.is_executable(binary) else None
        is_held = False
        for folder in self.path:
            if self.disk.holds(folder, binary):
                if self.is_executable(path := os.path.join(folder, binary)):
                    return path
                is_held = True
        if not is_held:
            self._absent.add(binary)
        return None

    def _has_the_folders_of(self, other: Machine) -> bool:
        for folder in self.path:
            self.watch(folder)
        ours, theirs = self.disk.stamps, other.disk.stamps
        return self.path == other.path and all(UNSETTLED != ours[each] == theirs[each] for each in self.path)


def _folders(path: str) -> tuple[str, ...]:
    # A relative entry would let whichever folder the agent is in supply a tool.
    return tuple(dict.fromkeys(folder for folder in path.split(os.pathsep) if folder.startswith("/")))
