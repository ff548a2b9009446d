"""`service install` and `service uninstall`. Each yields a line for every step that it has done."""

import contextlib
import os
import shlex
from collections.abc import Iterator

from openskilld.api.routes.status import Status
from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.files import write_atomically
from openskilld.base.places import Places
from openskilld.client.address import chosen_socket, signpost
from openskilld.client.wire import Unreachable
from openskilld.daemon.service.account import as_invoked, leave_root
from openskilld.daemon.service.probe import daemon_status
from openskilld.daemon.service.recording import capture, record
from openskilld.daemon.service.systemctl import Units
from openskilld.daemon.service.units import service_unit, socket_unit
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
    _refuse_a_rival(units)
    settings = {"HOME": places.home} | {name: os.environ[name] for name in _SETTINGS if os.environ.get(name)}
    if "OPENSKILLD_CONFIG" in settings:
        settings["OPENSKILLD_CONFIG"] = places.config_file  # it may have been relative
    texts = {
        units.socket: socket_unit(units.template, chosen_socket()),
        units.service: service_unit(units.template, own_command(), settings),
    }
    for unit, text in texts.items():
        with as_invoked():
            os.makedirs(units.folder, exist_ok=True)
            write_atomically(units.path(unit), text.encode(), 0o644)
        yield f"Wrote {units.path(unit)}"
    if notice:
        yield notice
    yield record(places, login)
    _start(units)
    yield f"{units.service} is running and answers on {_status_of(units)['socket']}"
    if not system:
        yield "It runs while you are logged in. To start it at boot, run `loginctl enable-linger`."


def uninstall(system: bool, folder: str | None) -> Iterator[str]:
    under_sudo = leave_root()
    system = system or (not folder and not Units.of_user().installed and Units.of_system().installed)
    units = _units(system, folder, "uninstall", under_sudo)
    if not units.installed:
        yield f"No service is installed in {units.folder}"
        return
    with as_invoked():
        try:
            units.systemctl("disable", "--now", units.socket, units.service)
        except OpenskilldError:
            if _is_active(units):
                raise
        removed = [path for path in map(units.path, (units.socket, units.service)) if _remove(path)]
        with contextlib.suppress(OpenskilldError):
            units.systemctl("daemon-reload")
    if under_sudo:
        _adopt_settings(capture()[1])
    if not os.path.exists(signpost()):
        _remove(signpost())
    if _remove(record_path := login_record(Places.of_user()).path):
        removed.append(record_path)
    yield from (f"Removed {path}" for path in removed)


def _units(system: bool, folder: str | None, action: str, under_sudo: bool) -> Units:
    if system and not under_sudo and os.geteuid() != 0:
        command = shlex.join(["sudo", *own_command(), "service", action, "--system"])
        raise OpenskilldError("needs_root", f"A system service needs root. Run `{command}`.", 403)
    if under_sudo and not system:
        raise OpenskilldError("under_sudo", "A user service needs no root. Leave out sudo, or add --system.", 403)
    return Units.of_system(folder) if system else Units.of_user(folder)


def _adopt_settings(shell_variables: dict[str, str]) -> None:
    """sudo drops them, so the user's shell is asked."""
    os.environ.update({name: shell_variables[name] for name in _SETTINGS if name in shell_variables})


def _refuse_a_rival(units: Units) -> None:
    other = Units.of_user() if units.system else Units.of_system()
    if other.installed:
        message = f"{other.service} is already installed. Run `{other.own_command('uninstall')}` first."
        raise OpenskilldError("already_installed", message, 409)
    try:
        status = daemon_status()
    except (Unreachable, OpenskilldError):
        return
    if not status["service"]:
        message = f"A daemon started by hand is listening on {status['socket']}. Run `kill {status['pid']}` first."
        raise OpenskilldError("already_running", message, 409)


def _start(units: Units) -> None:
    both = (units.socket, units.service)
    with as_invoked():
        try:
            units.systemctl("daemon-reload")
        except OpenskilldError as error:
            others = "run `openskilld serve` under another supervisor"
            others = others if units.system else f"use `{Units.of_system().own_command('install')}`, or {others}"
            message = f"{error.message} The units are written but not started. Where systemd is not at hand, {others}."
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
        return False  # with no manager to ask, nothing is running


def _remove(path: str) -> bool:
    if found := os.path.lexists(path):
        os.unlink(path)
    return found
