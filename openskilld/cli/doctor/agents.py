"""Whether each connected agent is still wired as `connect` would wire it now."""

import contextlib
from collections.abc import Iterator

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.cli.doctor.check import Check
from openskilld.features.agents.agent import find_agent
from openskilld.features.agents.connect import connect
from openskilld.features.agents.connections import connections_record
from openskilld.features.agents.upkeep import update_agents
from openskilld.features.builtins import load_plugins
from openskilld.hooks.registry import Plugins


def check_agents(places: Places, plugins: Plugins) -> Iterator[Check]:
    for name, folders in connections_record(places).read().items():
        for folder in folders:
            try:
                yield _check(places, plugins, name, folder)
            except OpenskilldError as error:
                yield Check("agents", "warning", error.message)


def mend_agents(places: Places) -> Iterator[str]:
    """Connects each connected agent again, and says what changed. What cannot be mended is left for the checks."""
    plugins = load_plugins(places)
    with contextlib.suppress(OpenskilldError):
        for name, folders in connections_record(places).read().items():
            for folder in folders:
                with contextlib.suppress(OpenskilldError, OSError):
                    if connect(places, agent := find_agent(plugins, name), folder, dry_run=False)[0]:
                        yield f"Brought the connection to {agent.title} up to date. Restart it if it is running."
    update_agents(App(places).engine)


def _check(places: Places, plugins: Plugins, name: str, folder: str) -> Check:
    agent = find_agent(plugins, name)
    changes, wiring = connect(places, agent, folder, dry_run=True)
    if changes:
        return Check(
            "agents",
            "warning",
            f"{changes[0].path} is out of date",
            f"run `openskilld doctor --fix` or `openskilld connect {name}`",
        )
    if wiring.step:
        return Check("agents", "warning", f"{agent.title} does not run all of our hooks yet", wiring.step)
    return Check("agents", "ok", f"{agent.title} is connected in {folder}")
