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
from openskilld.daemon.service.probe import daemon_status, running_daemons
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
    yield _rivals() or _service(bool(status and status["service"]))
    if status:
        for path in status["stalled"]:
            yield Check("mounts", "warning", f"{path} is not responding", "check its mount, disk or network")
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
    how = ", started by an agent's hook," if status.get("on_demand") else ""
    return Check("socket", "ok", f"process {status['pid']}{how} answers on {status['socket']}")


def _rivals() -> Check | None:
    """Two daemons would both install, and clients would reach now one and now the other."""
    user, system = Units.of_user(), Units.of_system()
    both = all(units.installed or units.links for units in (user, system))
    fix = f"run `{user.removal}`, or `{system.removal}`" if both else "stop one of them"
    if len(daemons := running_daemons()) > 1:
        found = " and ".join(f"process {each['pid']} on {each['socket']}" for each in daemons)
        return Check("service", "error", f"two daemons are running: {found}", fix)
    if both:
        return Check("service", "error", f"{user.service} and {system.service} would run two daemons", fix)
    return None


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
