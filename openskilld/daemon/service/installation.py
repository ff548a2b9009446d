"""`service install` and `service uninstall`. Each yields a line for every step that it has done."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from openskilld.api.routes.status import Status
from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.files import write_atomically
from openskilld.base.places import Places
from openskilld.client.address import chosen_socket, signpost
from openskilld.client.on_demand import dismiss
from openskilld.client.wire import Unreachable
from openskilld.daemon.service.account import as_invoked, leave_root
from openskilld.daemon.service.probe import daemon_status, running_daemons
from openskilld.daemon.service.recording import capture, record
from openskilld.daemon.service.systemctl import Units
from openskilld.daemon.service.units import service_unit, socket_unit
from openskilld.features.search.background import prepare_search
from openskilld.settings.config import load_config
from openskilld.settings.login import login_record

# What chooses our folders, and so must be the same for the service as for the user's commands.
_SETTINGS = (
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "XDG_CONFIG_DIRS",
    "XDG_DATA_DIRS",
    "OPENSKILLD_CONFIG",
)


def install(system: bool, folder: str | None) -> Iterator[str]:
    under_sudo = leave_root()
    units = _units(system, folder, "install", under_sudo)
    login, shell_variables, notice = capture()
    if under_sudo:
        _adopt_settings(shell_variables)
    places = Places.of_user()
    load_config(places)
    dismiss()
    _refuse_a_rival(units)
    settings = {"HOME": places.home} | {name: os.environ[name] for name in _SETTINGS if os.environ.get(name)}
    if "OPENSKILLD_CONFIG" in settings:
        settings["OPENSKILLD_CONFIG"] = places.config_file  # it may have been relative
    texts = {
        units.socket: socket_unit(units.template, chosen_socket()),
        units.service: service_unit(units.template, own_command(), settings),
    }
    with _undone_on_failure(units, login_record(places).path):
        for unit, text in texts.items():
            with as_invoked():
                os.makedirs(units.folder, exist_ok=True)
                write_atomically(units.path(unit), text.encode(), 0o644)
        recorded = record(places, login)
        _start(units)
        status = _status_of(units)
    yield from (f"Wrote {units.path(unit)}" for unit in texts)
    yield from filter(None, (notice, recorded))
    yield f"{units.service} is running and answers on {status['socket']}"
    yield from filter(None, [prepare_search(places)])
    if not units.starts_at_boot:
        yield "It runs while you are logged in. To start it at boot, run `sudo loginctl enable-linger $USER`."


def uninstall(system: bool, folder: str | None) -> Iterator[str]:
    under_sudo = leave_root()
    system = system or (not folder and not Units.of_user().installed and Units.of_system().installed)
    units = _units(system, folder, "uninstall", under_sudo)
    if not units.installed:
        for packaged in (Units.of_user(), Units.of_system()):
            if packaged.links:
                message = f"{packaged.service} was not put there by `service install`. Run `{packaged.removal}`."
                raise OpenskilldError("not_ours", message, 409)
        yield f"No service is installed in {units.folder}"
        return
    try:
        with as_invoked():
            units.systemctl("disable", "--now", units.socket, units.service)
    except OpenskilldError as error:
        if _is_active(units):
            message = f"{error.message} The daemon still runs, so nothing was removed. Try from a login of your own."
            raise OpenskilldError("not_stopped", message, 500) from None
    removed = _remove_units(units)
    if under_sudo:
        _adopt_settings(capture()[1])
    if not os.path.exists(signpost()):
        _remove(signpost())
    if _remove(record_path := login_record(Places.of_user()).path):
        removed.append(record_path)
    yield from (f"Removed {path}" for path in removed)


def _units(system: bool, folder: str | None, action: str, under_sudo: bool) -> Units:
    if system and not under_sudo and os.geteuid() != 0:
        command = Units.of_system().own_command(action)
        raise OpenskilldError("needs_root", f"A system service needs root. Run `{command}`.", 403)
    if under_sudo and not system:
        raise OpenskilldError("under_sudo", "A user service needs no root. Leave out sudo, or add --system.", 403)
    return Units.of_system(folder) if system else Units.of_user(folder)


def _adopt_settings(shell_variables: dict[str, str]) -> None:
    """sudo drops them, so the user's shell is asked."""
    os.environ.update({name: shell_variables[name] for name in _SETTINGS if name in shell_variables})


def _refuse_a_rival(units: Units) -> None:
    other = Units.of_user() if units.system else Units.of_system()
    if other.installed or other.links:
        state = "installed" if other.installed else "enabled"
        message = f"{other.service} is already {state}, and would run beside this one. Run `{other.removal}` first."
        raise OpenskilldError("already_installed", message, 409)
    for status in running_daemons():
        if not status["service"]:
            message = f"A daemon started by hand is listening on {status['socket']}. Run `kill {status['pid']}` first."
            raise OpenskilldError("already_running", message, 409)
        if not units.installed and not units.links:
            which = f"`systemctl status {status['pid']}` names it"
            message = f"A service already listens on {status['socket']}. Stop it and its socket unit first; {which}."
            raise OpenskilldError("already_running", message, 409)


@contextlib.contextmanager
def _undone_on_failure(units: Units, login_path: str) -> Iterator[None]:
    """Puts back what was there before, which may be an earlier installation."""
    both = (units.socket, units.service)
    with as_invoked():
        earlier = {path: Path(path).read_bytes() for path in map(units.path, both) if os.path.isfile(path)}
    login, enabled = Path(login_path).read_bytes() if os.path.isfile(login_path) else None, bool(units.links)
    try:
        yield
    except BaseException as error:
        with as_invoked(), contextlib.suppress(OpenskilldError):
            units.systemctl("disable", "--now", *both)
        _remove_units(units)
        if login is None:
            _remove(login_path)
        else:
            write_atomically(login_path, login)
        with as_invoked(), contextlib.suppress(OpenskilldError):
            for path, content in earlier.items():
                write_atomically(path, content, 0o644)
            if enabled:
                units.systemctl("daemon-reload")
                units.systemctl("enable", "--now", *both)
        if isinstance(error, OpenskilldError):
            outcome = "The earlier installation was put back." if earlier else "Nothing was installed."
            raise OpenskilldError(error.code, f"{error.message} {outcome}", error.status) from None
        raise


def _remove_units(units: Units) -> list[str]:
    with as_invoked():
        for link in units.links:  # systemctl has left them if it could not reach its manager
            if link.startswith(units.folder):
                os.unlink(link)
        removed = [path for path in map(units.path, (units.socket, units.service)) if _remove(path)]
        with contextlib.suppress(OpenskilldError):
            units.systemctl("daemon-reload")
            units.systemctl("reset-failed", units.socket, units.service)
    return removed


def _start(units: Units) -> None:
    both = (units.socket, units.service)
    with as_invoked():
        try:
            units.systemctl("daemon-reload")
        except OpenskilldError as error:
            others = "run `openskilld serve` under another supervisor"
            others = others if units.system else f"use `{Units.of_system().own_command('install')}`, or {others}"
            message = f"{error.message} Where systemd is not at hand, {others}."
            raise OpenskilldError("no_systemd", message, 500) from None
        try:
            units.systemctl("stop", *both)  # an earlier installation may be running
            with contextlib.suppress(OpenskilldError):
                units.systemctl("reset-failed", *both)
            units.systemctl("enable", "--now", *both)
        except OpenskilldError as error:
            raise OpenskilldError("not_started", f"{error.message} See `{units.log_command}`.", 500) from None


def _status_of(units: Units) -> Status:
    try:
        return daemon_status()
    except Unreachable as error:
        message = f"The service was started, but {error}. See `{units.log_command}`."
        raise OpenskilldError("not_answering", message, 500) from None


def _is_active(units: Units) -> bool:
    try:
        return units.state() == "active"
    except OpenskilldError:
        return any(status["service"] for status in running_daemons())  # a manager may run out of our reach


def _remove(path: str) -> bool:
    if found := os.path.lexists(path):
        os.unlink(path)
    return found
