"""What an agent's hook should print for one event; with no event, what its MCP server needs to know."""

import json
import os
import threading
import time
from functools import partial
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec.structs import replace

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, seconds
from openskilld.base.errors import bad_request
from openskilld.base.validation import about, text
from openskilld.engine.caller import Caller, absolute_path, boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, find_agent
from openskilld.features.agents.conversations import Conversations, Delivery, Told
from openskilld.features.agents.hook import Hook
from openskilld.features.agents.listing import MCP_BUDGET, agent_folder, tool_opening
from openskilld.features.agents.offer import as_offered, offer_in
from openskilld.features.agents.upkeep import note_surroundings, update_agents
from openskilld.pipeline.verdict import Verdict

_BY_WORDS_SECONDS = 0.15
_MOST_SECONDS = 60


def _object(value: object) -> object:
    if not isinstance(value, dict):
        raise ValueError("be a JSON object")
    return value


class HookRequest(Request, frozen=True, kw_only=True):
    agent: Annotated[str, text, about("The agent's name, as for `connect`")]
    event: Annotated[dict[str, Any] | None, _object, about("The JSON that the agent gave its hook")] = None
    folder: Annotated[str, absolute_path, about("The agent's settings folder, if it is not the usual one")] = ""
    until: Annotated[float, seconds, about("The Unix time at which to answer without suggestions")] = 0
    confirm: Annotated[bool, boolean, about("Record nothing until the reply's `delivery` is sent back")] = False
    delivery: Annotated[dict[str, Any] | None, _object, about("From a reply whose output has been written")] = None


class HookReply(TypedDict, total=False):
    output: dict[str, Any]  # for an event, in the agent's own shape
    delivery: dict[str, Any]
    names: list[str]  # the skills that the agent has by no other means
    tool: str  # the description of a tool that lists them
    env: list[str]  # the variables that its hook last saw


def answer(app: App, catalog: Catalog, request: HookRequest) -> Reply[HookReply]:
    agent = find_agent(catalog.settings.plugins, request.agent)
    conversations = Conversations(app.places, agent.name)
    if request.delivery is not None:
        try:
            conversations.record(msgspec.convert(request.delivery, Delivery))
        except msgspec.ValidationError:
            raise bad_request("`delivery` must be as a reply gave it.") from None
        return Reply({})
    if request.event is None:
        return Reply({**_for_mcp(agent, catalog, request), "env": conversations.surroundings().names})
    if (event := agent.event(request.event, catalog.caller.env or ())) is None:
        return Reply({"output": {}})
    told, cwd = conversations.recall(event.session), catalog.caller.workspace or "/"
    begins = event.kind in ("start", "resume") and not event.compacted
    if (caller := _real_caller(agent, catalog, conversations, None if begins else told)) != catalog.caller:
        catalog = app.engine.catalog(caller)
    offer = offer_in(agent, request.folder or agent.folder(app.places.home, {}), catalog)
    if begins:
        note_surroundings(agent, catalog, offer)
        _prepare(app, catalog)
    suggest, need = partial(_suggest, app, catalog, request.until), partial(_need, app, catalog)
    seen, budget = as_offered(catalog, offer) or catalog, catalog.budget(request.budget)
    answered = Hook(agent, seen, offer, budget, conversations, cwd, suggest, need).answer(event, told)
    if answered.delivery and request.confirm:
        return Reply({"output": answered.output, "delivery": msgspec.to_builtins(answered.delivery)})
    if answered.delivery:
        conversations.record(answered.delivery)
    return Reply({"output": answered.output})


def _real_caller(agent: Agent, catalog: Catalog, conversations: Conversations, told: Told | None) -> Caller:
    caller = catalog.caller
    # The model's `cd` moves the folder that the host reports, but not the conversation's project.
    if told and told.workspace and told.workspace != caller.workspace and os.path.isdir(told.workspace):
        caller = replace(caller, workspace=told.workspace)
    # What the hook cannot see counts as set if it was at `connect`, or is at login.
    if agent.hidden_from_hooks and caller.env is not None:
        known = catalog.settings.login.names.union(conversations.surroundings().names)
        caller = replace(caller, env=caller.env | (agent.hidden_from_hooks & known))
    return caller


def _for_mcp(agent: Agent, catalog: Catalog, request: HookRequest) -> HookReply:
    if agent.lists_by_hook(folder := request.folder or agent_folder(agent, catalog)):
        return {"names": [], "tool": ""}
    offer = offer_in(agent, folder, catalog)
    budget = min(MCP_BUDGET, catalog.budget()) if request.budget is None else request.budget
    definition = tool_opening(catalog, offer, budget).text
    return {
        "names": [each.name for each in offer.unlisted],
        "tool": definition and json.loads(definition)["description"],
    }


def _prepare(app: App, catalog: Catalog) -> None:
    """The agents' own lists for their next start; and while the user types, the index for the first message."""
    update_agents(app.engine, app.engine.since(time.monotonic(), 1))
    if app.daemon_status:
        threading.Thread(target=_suggest, args=[app, catalog, 0, "prepare the index"], daemon=True).start()


def _suggest(app: App, catalog: Catalog, until: float, message: str) -> list[Verdict]:
    if not message.strip():
        return []
    found: list[Verdict] = []

    def look() -> None:
        suggest = app.search.suggest
        if until:  # the search model must give up in time for words to answer
            suggest = partial(suggest, seconds=min(max(0, until - time.time() - _BY_WORDS_SECONDS), _MOST_SECONDS))
        found.extend([match.verdict for match in suggest(catalog, text(message))])

    if until:
        (thread := threading.Thread(target=look, name="suggest", daemon=True)).start()
        thread.join(min(until - time.time(), _MOST_SECONDS))
    else:
        look()
    return found[:]


def _need(app: App, catalog: Catalog, verdicts: list[Verdict]) -> list[Verdict]:
    if not (verdicts and app.daemon_status):
        return []
    app.demand.signal(catalog, verdicts)
    if not (blocked := [verdict for verdict in verdicts if verdict.state == "blocked" and verdict.lacks_binary]):
        return []
    from openskilld.features.install.plan import awaits_tools

    return [verdict for verdict in blocked if awaits_tools(catalog, verdict)]
