"""The caller's machine as gates see it."""

import os
import sys
from collections.abc import Mapping

from openskilld.base.places import Places
from openskilld.base.stamps import Disk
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

    def is_executable(self, path: str) -> bool:
        return self.disk.is_executable(path)

    def _search(self, binary: str) -> str | None:
        if "/" in binary:
            return binary if binary.startswith("/") and self.is_executable(binary) else None
        found = (os.path.join(folder, binary) for folder in self.path if self.disk.holds(folder, binary))
        return next(filter(self.is_executable, found), None)


def _folders(path: str) -> tuple[str, ...]:
    # A relative entry would let whichever folder the agent is in supply a tool.
    return tuple(dict.fromkeys(folder for folder in path.split(os.pathsep) if folder.startswith("/")))
