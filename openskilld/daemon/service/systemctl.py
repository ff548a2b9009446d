"""One user's two units, in the user's own manager or the system's."""

import glob
import os
import pwd
import re
import shlex
import subprocess

import platformdirs
from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.text import one_line

_TIMEOUT = 120
_EVERY_USER = "/etc/systemd/user"


class Units(Struct, frozen=True):
    system: bool
    name: str
    folder: str

    @classmethod
    def of_user(cls, folder: str | None = None) -> Units:
        return cls(False, "openskilld", folder or _user_folder())

    @classmethod
    def of_system(cls, folder: str | None = None) -> Units:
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
        paths = map(self.path, (self.socket, self.service))
        return any(os.path.lexists(path) and os.path.realpath(path) != os.devnull for path in paths)

    @property
    def links(self) -> list[str]:
        """Those that enable the units, whoever wrote the units themselves."""
        folders = [self.folder] if self.system else [self.folder, _EVERY_USER]
        return [
            link
            for folder in folders
            for unit in (self.socket, self.service)
            for link in glob.glob(f"{glob.escape(folder)}/*.wants/{glob.escape(unit)}")
            if os.path.exists(link) and os.path.realpath(self.path(unit)) != os.devnull  # not dangling, nor masked
        ]

    @property
    def removal(self) -> str:
        """The command that keeps these units from running."""
        if self.installed:
            return self.own_command("uninstall")
        verb = "mask" if any(link.startswith(_EVERY_USER) for link in self.links) else "disable"
        return f"{'sudo systemctl' if self.system else 'systemctl --user'} {verb} --now {self.socket} {self.service}"

    @property
    def starts_at_boot(self) -> bool:
        return self.system or os.path.exists(f"/var/lib/systemd/linger/{_user_name()}")

    def path(self, unit: str) -> str:
        return os.path.join(self.folder, unit)

    def own_command(self, action: str) -> str:
        """What the user types to install or uninstall these."""
        if not self.system:
            return f"openskilld service {action}"
        # sudo has a PATH of its own, without the folder where pipx and uv put commands.
        return shlex.join(["sudo", *own_command(), "service", action, "--system"])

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
    environment = _session() if "--user" in arguments else None
    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "there is no systemctl on PATH" if isinstance(error, FileNotFoundError) else str(error)
    else:
        if done.returncode == 0:
            return done.stdout.strip()
        cause = one_line(done.stderr).rstrip(".") or f"exit code {done.returncode}"
    raise OpenskilldError("systemctl", f"`{shlex.join(command)}` failed: {cause}.", 500)


def _session() -> dict[str, str] | None:
    """sudo, su and cron leave out the variables that lead to the user's manager, or pass on another user's."""
    given, usual = os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{os.getuid()}"
    if (os.path.isdir(given) and os.stat(given).st_uid == os.getuid()) or not os.path.isdir(usual):
        return None
    return {**os.environ, "XDG_RUNTIME_DIR": usual, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={usual}/bus"}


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
