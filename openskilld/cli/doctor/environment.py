"""Checks of the login record, of PATH and of connected agents."""

import os
import shlex
import shutil
from collections.abc import Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.places import Places
from openskilld.cli.doctor.agents import check_agents
from openskilld.cli.doctor.check import Check
from openskilld.daemon.service.recording import drift
from openskilld.features.builtins import load_plugins
from openskilld.settings.login import read_login

_RECORD = "run `openskilld doctor --fix`"


def check_environment(places: Places) -> Iterator[Check]:
    yield _login(places)
    if found := shutil.which("openskilld"):
        yield Check("path", "ok", f"openskilld is {found}")
    else:
        detail = "openskilld is not on PATH, so an agent cannot run `openskilld exec` or `openskilld search`"
        yield Check("path", "warning", detail, f"add {shlex.quote(os.path.dirname(own_command()[0]))} to PATH")


def check_connections(places: Places) -> Iterator[Check]:
    try:
        yield from check_agents(places, load_plugins(places))
    except OpenskilldError as error:
        yield Check("agents", "warning", error.message)


def _login(places: Places) -> Check:
    try:
        login = read_login(places)
        differences = drift(login) if login.recorded else []
    except OpenskilldError as error:
        return Check("login", "warning", error.message, _RECORD)
    if not login.recorded:
        return Check("login", "ok", "no PATH is recorded, so the daemon goes by its own")
    if differences:
        detail = f"the login environment has drifted from its record: {'; '.join(differences)}"
        return Check("login", "warning", detail, _RECORD)
    return Check("login", "ok", f"the recorded PATH and variables match {login.shell or 'this environment'}")
