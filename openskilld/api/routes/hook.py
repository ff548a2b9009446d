"""What an agent's hook should print for one event; with no event, what its MCP server needs to know."""

import threading
from typing import Annotated, Any, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.base.validation import about, text
from openskilld.engine.caller import absolute_path
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import find_agent
from openskilld.features.agents.conversations import Conversation
from openskilld.features.agents.hook import respond
from openskilld.features.agents.offer import offer_in


def _object(value: object) -> object:
    if not isinstance(value, dict):
        raise ValueError("be a JSON object")
    return value


class HookRequest(Request, frozen=True, kw_only=True):
    agent: Annotated[str, text, about("The agent's name, as for `connect`")]
    event: Annotated[dict[str, Any] | None, _object, about("The JSON that the agent gave its hook")] = None
    folder: Annotated[str, absolute_path, about("The agent's settings folder, if it is not the usual one")] = ""


class HookReply(TypedDict, total=False):
    output: dict[str, Any]  # for an event, in the agent's own shape
    names: list[str]  # the skills that the agent has by no other means
    env: list[str]  # the variables that its hook last saw


def answer(app: App, catalog: Catalog, request: HookRequest) -> Reply[HookReply]:
    def suggest(message: str) -> list[str]:
        return [match.verdict.name for match in app.search.suggest(catalog, text(message))] if message.strip() else []

    agent = find_agent(catalog.settings.plugins, request.agent)
    folder = request.folder or agent.folder(app.places.home, {})
    if request.event is None:
        names = [] if agent.events else [verdict.name for verdict in offer_in(agent, folder, catalog).unlisted]
        return Reply({"names": names, "env": Conversation(app.places, agent.name).variables()})
    if (event := agent.event(request.event, catalog.caller.env or ())) is None:
        return Reply({"output": {}})
    output = respond(agent, folder, event, catalog, catalog.budget(request.budget), suggest)
    if app.daemon_status and event.kind in ("start", "resume"):
        # While the user types, so that the first message does not wait for the search index.
        threading.Thread(target=suggest, args=["prepare the index"], daemon=True).start()
    return Reply({"output": output})
