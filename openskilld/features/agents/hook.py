"""Answers one event of an agent's hook, and records what the conversation has been told."""

import os
from collections.abc import Callable
from typing import Any

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Event
from openskilld.features.agents.briefing import Briefing
from openskilld.features.agents.conversations import Conversation
from openskilld.features.agents.offer import offer_in

Suggest = Callable[[str], list[str]]  # from a message to the names of the skills that clearly fit it


def respond(agent: Agent, folder: str, event: Event, catalog: Catalog, budget: int, suggest: Suggest) -> dict[str, Any]:
    if event.kind == "start" and agent.hides_variables_from_mcp:
        Conversation(catalog.machine.places, agent.name).keep_variables(catalog.caller.env or ())
    briefing = Briefing(agent, catalog, offer_in(agent, folder, catalog), budget)
    return agent.output(event, _text(briefing, event, suggest), catalog)


def _text(briefing: Briefing, event: Event, suggest: Suggest) -> str:
    offer = briefing.offer
    if event.kind == "read":
        path = os.path.realpath(event.text)
        return next((name for name, verdict in offer.usable.items() if verdict.file.real_path == path), "")
    if event.kind == "subagent":
        return briefing.opening()
    conversation = Conversation(briefing.catalog.machine.places, briefing.agent.name, event.session)
    told = None if event.kind == "start" else conversation.recall()
    if told is None and event.kind != "message":
        conversation.keep(offer)
        return briefing.opening()
    heard = told.suggested if told else []
    fresh = [offer.usable[name] for name in suggest(event.text) if name not in heard and name in offer.usable]
    earlier = conversation.marks(told) if told and told.key != offer.key else None
    update, suggested = briefing.update(fresh, earlier)
    if suggested or told is None or told.key != offer.key:
        conversation.keep(offer, [*heard, *suggested])
    return update
