"""Checks of the socket, the service and the watches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from openskilld.client.wire import Unreachable
from openskilld.doctor.finding import Finding
from openskilld.errors import OpenskilldError
from openskilld.executable import own_command
from openskilld.service.probe import daemon_status
from openskilld.service.systemctl import Units
from openskilld.service.units import exec_start
from openskilld.settings.places import Places
from openskilld.text import counted

_RESTART = "run `openskilld service install` again, or restart `openskilld serve` from this shell"


def check_daemon(places: Places) -> Iterator[Finding]:
    status: dict[str, Any] = {}
    try:
        status = daemon_status()
    except Unreachable as error:
        yield _unreachable(error)
    except OpenskilldError as error:
        yield Finding("socket", "error", f"the daemon answers with an error: {error.message}")
    else:
        yield _socket(status, places)
    yield _service(status)
    if status:
        yield from _watches(status["watching"])


def _unreachable(error: Unreachable) -> Finding:
    detail = f"{error}; commands answer by themselves, more slowly, and install nothing unasked"
    if error.denied:
        return Finding("socket", "warning", detail, "allow this Unix socket in the sandbox's settings")
    if error.surprising:
        return Finding("socket", "error", detail, f"{_RESTART}; OPENSKILLD_SOCKET chooses another socket")
    return Finding("socket", "warning", detail, "run `openskilld service install`, or `openskilld serve`")


def _socket(status: dict[str, Any], places: Places) -> Finding:
    for what, theirs, ours in (
        ("config", status["config"]["path"], places.config_file),
        ("data folder", status["data"], places.data),
    ):
        if theirs != ours:
            return Finding("socket", "error", f"the daemon's {what} is {theirs}, but this shell's is {ours}", _RESTART)
    return Finding("socket", "ok", f"process {status['pid']} answers on {status['socket']}")


def _service(status: dict[str, Any]) -> Finding:
    units = next((units for units in (Units.of_user(), Units.of_system()) if units.installed), None)
    if units is None:
        return Finding("service", "ok", "systemd runs the daemon" if status.get("service") else "none is installed")
    again = f"run `{units.own_command('install')}`"
    try:
        lines = Path(units.path(units.service)).read_text(encoding="utf-8", errors="replace").splitlines()
        state = "active" if status.get("service") else units.state()
    except OSError as error:
        return Finding("service", "error", f"{error.filename}: {error.strerror}", again)
    except OpenskilldError as error:
        return Finding("service", "warning", error.message, "run `openskilld doctor` in a login session of your own")
    if state != "active":
        return Finding("service", "error", f"{units.service} is {state}", f"see `{units.log_command}`, then {again}")
    if exec_start(own_command()) not in lines:
        return Finding("service", "warning", f"{units.service} starts another copy of openskilld than this", again)
    return Finding("service", "ok", f"{units.service} is active")


def _watches(watching: dict[str, Any]) -> Iterator[Finding]:
    for root in watching["unwatched"]:
        cause, _, fix = root["cause"].partition("; ")
        detail = f"{root['path']} is polled, so its events come late (answers stay right): {cause}"
        yield Finding("watches", "warning", detail, fix and f"{fix}, then send the daemon SIGHUP")
    if not watching["unwatched"]:
        yield Finding("watches", "ok", f"{counted(watching['roots'], 'root')} watched")
