"""Keeps what connected agents list by themselves in step with the catalog."""

import contextlib
import time

from openskilld.base.errors import OpenskilldError
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.activation.access import command_name
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.connections import connections_record
from openskilld.features.agents.conversations import Conversations
from openskilld.features.agents.offer import Offer, offer_in


def update_agents(engine: Engine, since: float | None = None) -> None:
    """Fails nothing: the hooks still refuse what cannot be used, and `doctor` tells of a file that is broken."""
    record = connections_record(engine.places)
    with contextlib.suppress(OpenskilldError, OSError):
        for name, folders in record.read().items():
            agent = engine.current_settings(since or time.monotonic()).plugins.registered("register_agents").get(name)
            if agent and type(agent).update is not Agent.update:
                # As the agent last saw things, so that the daemon and a command do not undo each other's work.
                seen = Conversations(engine.places, name).surroundings()
                caller = Caller() if seen.path is None else Caller(path=seen.path, env=frozenset(seen.names))
                catalog = engine.catalog(caller, since, touch=False)
                for folder in folders:
                    with contextlib.suppress(OpenskilldError, OSError):
                        agent.update(folder, catalog, seen.commands)


def begin_upkeep(engine: Engine, agent: Agent, folder: str, caller: Caller) -> None:
    """For `connect`, whose own surroundings stand in for the agent's until that has started."""
    with contextlib.suppress(OpenskilldError):
        if type(agent).update is not Agent.update:
            catalog = engine.catalog(caller)
            note_surroundings(agent, catalog, offer_in(agent, folder, catalog))
            update_agents(engine)


def note_surroundings(agent: Agent, catalog: Catalog, offer: Offer) -> None:
    """Records how the agent is run, and the commands that this project adds to the user's."""
    own = [each for each in catalog.own.values() if each.root.project and each.name not in offer.launchable]
    Conversations(catalog.machine.places, agent.name).keep_surroundings(catalog, [command_name(each) for each in own])
