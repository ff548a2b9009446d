"""Checks of the socket, the service and the watches."""

from collections.abc import Iterator
from pathlib import Path

from openskilld.api.routes.status import Status, Watching
from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.places import Places
from openskilld.base.text import counted
from openskilld.cli.doctor.check import Check
from openskilld.client.wire import Unreachable
from openskilld.daemon.service.probe import daemon_status
from openskilld.daemon.service.systemctl import Units
from openskilld.daemon.service.units import exec_start

_RESTART = "run `openskilld service install` again, or restart `openskilld serve` from this shell"


def check_daemon(places: Places) -> Iterator[Check]:
    status: Status | None = None
    try:
        status = daemon_status()
    except Unreachable as error:
        yield _unreachable(error)
    except OpenskilldError as error:
        yield Check("socket", "error", f"the daemon answers with an error: {error.message}")
    else:
        yield _socket(status, places)
    yield _service(bool(status and status["service"]))
    if status:
        yield from _watches(status["watching"])


def _unreachable(error: Unreachable) -> Check:
    detail = f"{error}; commands answer by themselves, more slowly, and install nothing unasked"
    if error.denied:
        return Check("socket", "warning", detail, "allow this Unix socket in the sandbox's settings")
    if error.surprising:
        return Check("socket", "error", detail, f"{_RESTART}; OPENSKILLD_SOCKET chooses another socket")
    return Check("socket", "warning", detail, "run `openskilld service install`, or `openskilld serve`")


def _socket(status: Status, places: Places) -> Check:
    for what, theirs, ours in (
        ("config", status["config"]["path"], places.config_file),
        ("data folder", status["data"], places.data),
    ):
        if theirs != ours:
            return Check("socket", "error", f"the daemon's {what} is {theirs}, but this shell's is {ours}", _RESTART)
    return Check("socket", "ok", f"process {status['pid']} answers on {status['socket']}")


def _service(answers: bool) -> Check:
    units = next((units for units in (Units.of_user(), Units.of_system()) if units.installed), None)
    if units is None:
        return Check("service", "ok", "systemd runs the daemon" if answers else "none is installed")
    again = f"run `{units.own_command('install')}`"
    try:
        lines = Path(units.path(units.service)).read_text(encoding="utf-8", errors="replace").splitlines()
        state = "active" if answers else units.state()
    except OSError as error:
        return Check("service", "error", f"{error.filename}: {error.strerror}", again)
    except OpenskilldError as error:
        return Check("service", "warning", error.message, "run `openskilld doctor` in a login session of your own")
    if state != "active":
        return Check("service", "error", f"{units.service} is {state}", f"see `{units.log_command}`, then {again}")
    if exec_start(own_command()) not in lines:
        return Check("service", "warning", f"{units.service} starts another copy of openskilld than this", again)
    return Check("service", "ok", f"{units.service} is active")


def _watches(watching: Watching) -> Iterator[Check]:
    for root in watching["unwatched"]:
        cause, fix = root["cause"], root["fix"]
        detail = f"{root['path']} is polled, so its events come late (answers stay right): {cause}"
        yield Check("watches", "warning", detail, fix and f"{fix}, then send the daemon SIGHUP")
    if not watching["unwatched"]:
        yield Check("watches", "ok", f"{counted(watching['roots'], 'root')} watched")
