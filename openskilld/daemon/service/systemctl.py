"""One user's two units, in the user's own manager or the system's."""

import os
import pwd
import re
import shlex
import subprocess

import platformdirs
from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import one_line

_TIMEOUT = 120


class Units(Struct, frozen=True):
    system: bool
    name: str
    folder: str

    @classmethod
    def of_user(cls, folder: str | None = None) -> "Units":
        return cls(False, "openskilld", folder or _user_folder())

    @classmethod
    def of_system(cls, folder: str | None = None) -> "Units":
        return cls(True, f"openskilld@{_user_name()}", folder or "/etc/systemd/system")

    @property
    def template(self) -> str:
        return "openskilld@" if self.system else "openskilld"

    @property
    def socket(self) -> str:
        return f"{self.name}.socket"

    @property
    def service(self) -> str:
        return f"{self.name}.service"

    @property
    def installed(self) -> bool:
        return any(os.path.lexists(self.path(unit)) for unit in (self.socket, self.service))

    def path(self, unit: str) -> str:
        return os.path.join(self.folder, unit)

    def own_command(self, action: str) -> str:
        """What the user types to install or uninstall these."""
        return f"sudo openskilld service {action} --system" if self.system else f"openskilld service {action}"

    @property
    def log_command(self) -> str:
        return f"journalctl {'' if self.system else '--user '}-u {self.service}"

    def systemctl(self, *arguments: str) -> str:
        return _systemctl(*(() if self.system else ("--user",)), *arguments)

    def state(self) -> str:
        """`active`, `inactive`, `failed` and so on."""
        return self.systemctl("show", "--property=ActiveState", "--value", self.service)


def _systemctl(*arguments: str) -> str:
    command = ["systemctl", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "there is no systemctl on PATH" if isinstance(error, FileNotFoundError) else str(error)
    else:
        if done.returncode == 0:
            return done.stdout.strip()
        cause = one_line(done.stderr).rstrip(".") or f"exit code {done.returncode}"
    raise OpenskilldError("systemctl", f"`{shlex.join(command)}` failed: {cause}.", 500)


def _user_folder() -> str:
    usual, ours = os.path.expanduser("~/.config/systemd/user"), f"{platformdirs.user_config_dir()}/systemd/user"
    if ours == usual:
        return usual
    # XDG_CONFIG_HOME is often set by the shell alone, and then the manager does not look there.
    try:
        return usual if f"{usual} " in _systemctl("--user", "show", "--property=UnitPath", "--value") else ours
    except OpenskilldError:
        return ours


def _user_name() -> str:
    """A user's number stands in for a name that cannot be part of a unit's."""
    try:
        name = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        name = ""
    return name if re.fullmatch(r"[\w.-]+", name, re.ASCII) else str(os.getuid())
