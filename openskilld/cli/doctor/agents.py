"""Whether each connected agent is still wired as `connect` would wire it now."""

from collections.abc import Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.cli.doctor.check import Check
from openskilld.features.agents.agent import find_agent
from openskilld.features.agents.connect import connect
from openskilld.features.agents.connections import connections_record
from openskilld.hooks.registry import Plugins


def check_agents(places: Places, plugins: Plugins) -> Iterator[Check]:
    for name, folders in connections_record(places).read().items():
        for folder in folders:
            try:
                yield _check(places, plugins, name, folder)
            except OpenskilldError as error:
                yield Check("agents", "warning", error.message)


def _check(places: Places, plugins: Plugins, name: str, folder: str) -> Check:
    agent = find_agent(plugins, name)
    changes, wiring = connect(places, agent, folder, dry_run=True)
    if changes:
        return Check("agents", "warning", f"{changes[0].path} is out of date", f"run `openskilld connect {name}`")
    if wiring.step:
        return Check("agents", "warning", f"{agent.title} does not run openskilld yet", wiring.step)
    return Check("agents", "ok", f"{agent.title} is connected in {folder}")
