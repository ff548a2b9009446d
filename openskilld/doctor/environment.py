"""Checks of the login record, of PATH and of connected agents."""

import os
import shlex
import shutil
from collections.abc import Iterator

from openskilld.agents.checkup import check_agents
from openskilld.doctor.finding import Finding
from openskilld.errors import OpenskilldError
from openskilld.executable import own_command
from openskilld.plugin.registry import Plugins
from openskilld.service.recording import drift
from openskilld.settings.login import read_login
from openskilld.settings.places import Places

_RECORD = "run `openskilld doctor --fix`"


def check_environment(places: Places) -> Iterator[Finding]:
    yield _login(places)
    if found := shutil.which("openskilld"):
        yield Finding("path", "ok", f"openskilld is {found}")
    else:
        detail = "openskilld is not on PATH, so an agent cannot run `openskilld exec` or `openskilld search`"
        yield Finding("path", "warning", detail, f"add {shlex.quote(os.path.dirname(own_command()[0]))} to PATH")


def check_connections(places: Places) -> Iterator[Finding]:
    try:
        yield from check_agents(places, Plugins.load(places.plugins))
    except OpenskilldError as error:
        yield Finding("agents", "warning", error.message)


def _login(places: Places) -> Finding:
    try:
        login = read_login(places)
        differences = drift(login) if login.recorded else []
    except OpenskilldError as error:
        return Finding("login", "warning", error.message, _RECORD)
    if not login.recorded:
        return Finding("login", "ok", "no PATH is recorded, so the daemon goes by its own")
    if differences:
        detail = f"the login environment has drifted from its record: {'; '.join(differences)}"
        return Finding("login", "warning", detail, _RECORD)
    return Finding("login", "ok", f"the recorded PATH and variables match {login.shell or 'this environment'}")
