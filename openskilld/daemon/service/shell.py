"""Asks the user's interactive login shell what it sets. Only commands do this: the daemon runs no shell."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping

import shellingham
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.settings.login import Login

_TIMEOUT = 20
_MARK = "openskilld-environment"
# All that the shell inherits, so that an activated virtualenv or a one-off export is not recorded for months.
INHERITED = ("HOME", "USER", "LOGNAME", "LANG", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_FIRST_PATH = "/usr/local/bin:/usr/bin:/bin"


def find_shell() -> str:
    """At a terminal, the shell that we were typed into. Elsewhere our parent is only some script's shell."""
    typed_into = of_account = ""
    with contextlib.suppress(shellingham.ShellDetectionFailure):
        typed_into = shellingham.detect_shell()[1]
    with contextlib.suppress(KeyError):
        of_account = pwd.getpwuid(os.getuid()).pw_shell
    declared = os.environ.get("SHELL", "")
    shells = (typed_into, declared, of_account) if os.isatty(0) else (declared, of_account, typed_into)
    return next(filter(None, map(shutil.which, shells)), "/bin/sh")


def shell_environment(shell: str) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    # csh takes `-l` only as its sole argument.
    flags = ["-i", "-c"] if shell.endswith("csh") else ["-l", "-i", "-c"]
    # Not a pipe: an agent that the profile starts would hold it open.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                [shell, *flags, f"echo {_MARK}; /usr/bin/env -0; echo {_MARK}"],
                env={"PATH": _FIRST_PATH, "SHELL": shell, "TERM": "xterm", **inherited},
                cwd=os.path.expanduser("~"),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # or an interactive shell takes over our terminal
            )
            process.wait(_TIMEOUT)
        except OSError as error:
            raise _failure(shell, str(error.strerror)) from None
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise _failure(shell, f"its start-up files did not finish in {_TIMEOUT} seconds") from None
        output.seek(0)
        printed = os.fsdecode(output.read())
    entries = printed.partition(f"{_MARK}\n")[2].rpartition(f"\0{_MARK}")[0].split("\0")
    environment = dict(entry.partition("=")[::2] for entry in entries)
    if "PATH" not in environment:
        raise _failure(shell, "its start-up files exit, or start another program in its place")
    return environment


def login_of(shell: str, environment: Mapping[str, str]) -> Login:
    """Proxy and registry settings also count when they reach this process by another way than the shell's files."""
    login = Login.of(environment)
    # fnm gives each shell a link of its own, which lasts no longer than the session.
    folders = [os.path.realpath(each) if "/fnm_multishells/" in each else each for each in login.path.split(":")]
    path = ":".join(dict.fromkeys(folder for folder in folders if os.path.isabs(folder)))
    return replace(login, path=path, network={**Login.of_process().network, **login.network}, shell=shell)


def _failure(shell: str, cause: str) -> OpenskilldError:
    return OpenskilldError("bad_shell", f"Cannot read the login environment from {shell}: {cause}.", 500)
