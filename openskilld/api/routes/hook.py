"""What an agent's hook should print for one event; with no event, what its MCP server needs to know."""

import os
import threading
from typing import Any

from openskilld.agents.agent import Event, find_agent
from openskilld.agents.briefing import Briefing
from openskilld.agents.memory import Memory
from openskilld.agents.offer import offer_in
from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, absolute_path, text
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine


def _object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("be a JSON object")
    return value


KEYS = {
    "agent": Key("The agent's name, as for `connect`", "string", text),
    "event": Key("The JSON that the agent gave its hook", "object", _object),
    "folder": Key("The agent's settings folder, if it is not the usual one", "string", absolute_path),
}


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    agent = find_agent(catalog.settings.plugins, request.require("agent"))
    folder = request.get("folder") or agent.folder(engine.places.home, {})
    if request.get("event") is None:
        unlisted = [] if agent.events else offer_in(agent, folder, catalog).unlisted
        return Reply(
            {"names": [verdict.name for verdict in unlisted], "env": Memory(engine.places, agent.name).variables()}
        )
    event = agent.event(request.get("event"), catalog.caller.env or ())
    if event is None:
        return Reply({"output": {}})
    if event.kind == "start" and agent.hides_variables_from_mcp:
        Memory(engine.places, agent.name).keep_variables(catalog.caller.env or ())
    briefing = Briefing(agent, catalog, offer_in(agent, folder, catalog), catalog.budget(request.get("budget")))
    output = agent.output(event, _text(engine, briefing, event), catalog)
    if engine.is_daemon and event.kind in ("start", "resume"):
        # While the user types, so that the first message does not wait for the search index.
        threading.Thread(target=_suggestions, args=(engine, catalog, "prepare the index"), daemon=True).start()
    return Reply({"output": output})


def _text(engine: Engine, briefing: Briefing, event: Event) -> str:
    offer = briefing.offer
    if event.kind == "read":
        path = os.path.realpath(event.text)
        return next((name for name, verdict in offer.usable.items() if verdict.file.real_path == path), "")
    if event.kind == "subagent":
        return briefing.opening()
    memory = Memory(engine.places, briefing.agent.name, event.session)
    told = None if event.kind == "start" else memory.recall()
    if told is None and event.kind != "message":
        memory.keep(offer)
        return briefing.opening()
    heard = told.suggested if told else []
    fresh = [name for name in _suggestions(engine, briefing.catalog, event.text) if name not in heard]
    earlier = memory.marks(told) if told and told.key != offer.key else None
    update, suggested = briefing.update([offer.usable[name] for name in fresh if name in offer.usable], earlier)
    if suggested or told is None or told.key != offer.key:
        memory.keep(offer, [*heard, *suggested])
    return update


def _suggestions(engine: Engine, catalog: Catalog, message: str) -> list[str]:
    if not message.strip():
        return []
    from openskilld.search.find import suggest  # a hook that runs alone needs it for messages only

    return [match.verdict.name for match in suggest(engine, catalog, text(message))]
