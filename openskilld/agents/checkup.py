"""Whether each connected agent is still wired as `connect` would wire it now."""

from collections.abc import Iterator

from openskilld.agents.agent import find_agent
from openskilld.agents.connect import connect
from openskilld.agents.connections import connections_record
from openskilld.doctor.finding import Finding
from openskilld.errors import OpenskilldError
from openskilld.plugin.registry import Plugins
from openskilld.settings.places import Places


def check_agents(places: Places, plugins: Plugins) -> Iterator[Finding]:
    for name, folders in connections_record(places).read().items():
        for folder in folders:
            try:
                yield _check(places, plugins, name, folder)
            except OpenskilldError as error:
                yield Finding("agents", "warning", error.message)


def _check(places: Places, plugins: Plugins, name: str, folder: str) -> Finding:
    agent = find_agent(plugins, name)
    changes, wiring = connect(places, agent, folder, dry_run=True)
    if changes:
        return Finding("agents", "warning", f"{changes[0].path} is out of date", f"run `openskilld connect {name}`")
    if wiring.step:
        return Finding("agents", "warning", f"{agent.title} does not run openskilld yet", wiring.step)
    return Finding("agents", "ok", f"{agent.title} is connected in {folder}")
