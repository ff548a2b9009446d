"""Writes the login record, and tells how the login shell has moved away from it."""

import os

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import remove_drafts
from openskilld.base.places import Places
from openskilld.base.text import counted, some_of
from openskilld.daemon.service.shell import INHERITED, find_shell, login_of, shell_environment
from openskilld.settings.login import Login, login_record


def capture() -> tuple[Login, dict[str, str], str]:
    """The login, the environment that it came from, and a notice if that is not the shell's."""
    shell = find_shell()
    try:
        environment = shell_environment(shell)
    except OpenskilldError as error:
        return login_of("", os.environ), {}, f"{error.message} This command's own environment is recorded instead."
    return login_of(shell, environment), environment, ""


def record(places: Places, login: Login) -> str:
    """Returns a line that says what was recorded."""
    remove_drafts((stored := login_record(places)).path)  # not by its lock, whose file a failed install would leave
    stored.write(login)
    folders, names = counted(len(login.path.split(":")), "PATH folder"), counted(len(login.names), "variable name")
    return f"Recorded {folders} and {names} from {login.shell or 'this environment'}"


def drift(recorded: Login) -> list[str]:
    """Names folders and variables, never a value."""
    now = login_of(recorded.shell, shell_environment(recorded.shell) if recorded.shell else os.environ)
    before, after = recorded.path.split(":"), now.path.split(":")
    differences = {
        "PATH gained": [folder for folder in after if folder not in before],
        "PATH lost": [folder for folder in before if folder not in after],
        "newly set:": sorted(now.names.difference(recorded.names, INHERITED)),
        "no longer set:": sorted(recorded.names.difference(now.names, INHERITED)),
        "changed:": sorted({name for name, _ in now.network.items() ^ recorded.network.items()}),
    }
    found = [f"{how} {some_of(names, 5)}" for how, names in differences.items() if names]
    return found or (["PATH is in another order"] if before != after else [])
