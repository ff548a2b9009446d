"""The environment that `exec` runs a command in. The engine is loaded here only where nothing else will do."""

import fcntl
import json
import os
import time

from openskilld.base.errors import OpenskilldError
from openskilld.client.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from openskilld.api.routes.exec import ExecSetup

_LONGEST_WAIT = 600  # seconds, an install's own limit
_LOCK_DESCRIPTORS = 100  # from here on; shell scripts reuse the low ones


class _ExecSession(Session):
    def setup(self, keys: dict[str, object]) -> ExecSetup:
        """From the daemon, else as an earlier `exec` saved it, else from the engine."""
        if body := self._from_daemon("/v1/exec", keys):
            return json.loads(body)  # type: ignore[no-any-return]
        from openskilld.client.saved_setup import question_of, recall

        if saved := recall(question := question_of(keys)):
            return saved
        from openskilld.client.fresh_setup import find_out

        return find_out(keys, question)


def skill_environment(keys: dict[str, object], optional: list[str], notify: Callable[[str], None]) -> dict[str, str]:
    """`keys` hold the caller and the skill's `name`. `optional` are libraries to add first."""
    setup = _ExecSession().setup(keys)
    if setup["underway"] and not optional and not _is_writable(os.path.dirname(setup["secrets_file"])):
        setup = _wait_for_daemon(keys, setup, notify)
    elif setup["pending"] or optional:
        setup = _install(keys, optional, notify) or setup
    if not _keep_builds(setup):  # an upgrade has come in between
        _keep_builds(setup := Session().ask("/v1/exec", keys | {"again": True}))
    for notice in setup["notices"]:
        notify(notice)
    return _environment(setup)


def _install(keys: dict[str, object], optional: list[str], notify: Callable[[str], None]) -> ExecSetup | None:
    """A failure is told and the command still runs, since it may not need what is missing."""
    from openskilld.api.app import App
    from openskilld.api.router import answer, resolve
    from openskilld.features.install.operations import supply

    app, caller, name = App(), resolve("/v1/exec", keys)[1].caller, str(keys["name"])
    if optional:
        from openskilld.features.libraries.chosen import choose

        catalog = app.engine.catalog(caller)
        choose(catalog, catalog.find(name), optional)
    try:
        supply(app.engine, caller, name, notify)
    except OpenskilldError as error:
        notify(error.message)
        return None
    return answer(app, "/v1/exec", keys | {"again": True}).data  # type: ignore[return-value]


def _keep_builds(setup: ExecSetup) -> bool:
    """The command inherits the locks, so they last as long as it does. False if a build has gone already."""
    for path in setup["locks"]:
        try:
            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                fcntl.fcntl(file, fcntl.F_DUPFD, _LOCK_DESCRIPTORS)
        except OSError:
            pass  # it may still be run
    return all(map(os.path.isdir, [*setup["front"]["PATH"], *setup["tools"]]))


def _is_writable(folder: str) -> bool:
    return os.access(folder, os.W_OK) if os.path.exists(folder) else _is_writable(os.path.dirname(folder))


def _wait_for_daemon(keys: dict[str, object], setup: ExecSetup, notify: Callable[[str], None]) -> ExecSetup:
    """An agent's sandbox may reach the socket and yet not let us write where installs go."""
    notify(f"Waiting for the daemon to install what {setup['name']} lacks")
    session, deadline = Session(), time.monotonic() + _LONGEST_WAIT
    while setup["underway"] and time.monotonic() < deadline:
        time.sleep(0.2)
        setup = session.ask("/v1/exec", keys | {"again": True})
    return setup


def _environment(setup: ExecSetup) -> dict[str, str]:
    environment = dict(os.environ)
    if setup["variables"]:
        from openskilld.settings.secret_values import secret_values

        whose = setup["name"], setup["config_keys"], setup["variables"]
        environment |= secret_values(*whose, setup["secrets_file"], setup["written"])
    for name, front in setup["front"].items():
        # Tools go last, so that a package cannot stand in for a program that the user already has.
        back = setup["tools"] if name == "PATH" else []
        if front or back:
            held = environment.get(name, os.defpath if name == "PATH" else "")
            environment[name] = (os.pathsep if name.endswith("PATH") else " ").join(filter(None, [*front, held, *back]))
    if setup["front"]["PATH"]:
        environment.pop("PYTHONHOME", None)  # as activating a virtual environment does
    return environment
