"""What one agent really gets: each skill's place in the agent's own list, or in ours."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.notice import Notice
from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, find_agent
from openskilld.features.agents.briefing import Briefing, Opening
from openskilld.features.agents.connections import connected_folders
from openskilld.features.agents.native import host_name, is_among
from openskilld.features.agents.offer import Offer, as_offered, offer_in
from openskilld.pipeline.block import build_block

Appearance = Literal["full", "shortened", "named", "omitted"]
Channel = Literal["agent", "hook", "mcp"]
MCP_BUDGET = 4000  # Claude Code cuts a tool's description near 4,096 characters


class AgentListing(Struct, frozen=True):
    appears: dict[str, tuple[Appearance, int]]  # with the characters that it takes
    via: dict[str, Channel]  # the agent's own list may also hold skills that it cannot use
    budget: int  # of our text
    used: int
    notices: tuple[Notice, ...]


def agent_folder(agent: Agent, catalog: Catalog) -> str:
    """For a request that names none: a connected one, which is a moved one if the caller has set the variable."""
    usual, folders = agent.folder(catalog.machine.places.home, {}), _connected(catalog, agent.name)
    moved = agent.variable in (catalog.caller.env or ())
    return min(folders, key=lambda folder: (folder == usual) == moved, default=usual)


def seen_by(name: str, catalog: Catalog) -> Catalog:
    """The catalog in which what is off in that agent is `disabled`."""
    agent = find_agent(catalog.settings.plugins, name)
    return as_offered(catalog, offer_in(agent, agent_folder(agent, catalog), catalog)) or catalog


def agent_listing(name: str, catalog: Catalog, budget: int) -> AgentListing:
    agent = find_agent(catalog.settings.plugins, name)
    offer = offer_in(agent, folder := agent_folder(agent, catalog), catalog)
    by_hook = agent.lists_by_hook(folder)
    budget = min(budget, agent.cap if by_hook else MCP_BUDGET)
    opening = Briefing(agent, catalog, offer, budget).opening() if by_hook else tool_opening(catalog, offer, budget)
    appears = dict(_in_our_list(opening))
    via: dict[str, Channel] = {name: "hook" if by_hook else "mcp" for name in appears if appears[name][0] != "omitted"}
    hidden = offer.native.turned_off | offer.native.user_only
    for name, copy in offer.copies.items():
        if name in offer.crowded_out:
            appears[name] = ("omitted", 0)
        elif not (copy.skill.manual_only or is_among(copy, hidden)):
            named = is_among(copy, offer.native.named)
            cost = len(host_name(copy)) + (0 if named else len(copy.skill.description))
            appears[name], via[name] = ("named" if named else "full", cost), "agent"
    for each in opening.amended:
        appears[each.name], via[each.name] = ("full", len(each.name) + len(each.description)), "hook"
    notices = []
    if folder not in _connected(catalog, agent.name):
        message = f"{agent.title} is not connected, so it has only the skills that it lists itself."
        notices.append(Notice("agents", message, f"Run `openskilld connect {agent.name}` to give it these."))
    return AgentListing(appears, via, budget, len(opening.text), tuple(notices))


def tool_opening(catalog: Catalog, offer: Offer, budget: int) -> Opening:
    """The definition of a tool that lists what the host lacks, for the MCP server."""
    format = replace(catalog.format("anthropic-tool"), search_hint="call search_skills")
    block, omitted = build_block(offer.unlisted, format, budget, catalog.paths, favoured=offer.favoured)
    return Opening(block.text, block, omitted)


def summary(briefing: Briefing) -> str:
    """One line on the skills that the model is not told of; empty if there are none."""
    counts, agent = briefing.catalog.counts, briefing.agent
    left_out = len(briefing.opening().omitted) + len(briefing.offer.crowded_out)
    kinds = {"invalid": counts["invalid"], "blocked": counts["blocked"], "left out for lack of room": left_out}
    parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    return parts and f"Skills: {parts}. See `openskilld list --agent {agent.name}`."


def _in_our_list(opening: Opening) -> Iterator[tuple[str, tuple[Appearance, int]]]:
    yield from ((name, ("omitted", 0)) for name in opening.omitted)
    if block := opening.block:
        lists: dict[Appearance, list[str]] = {"full": block.full, "shortened": block.shortened, "named": block.named}
        yield from ((name, (how, block.costs.get(name, 0))) for how, names in lists.items() for name in names)


@per_catalog_and_disk
def _connected(catalog: Catalog, disk: Disk, agent: str) -> list[str]:
    return connected_folders(catalog.machine.places, agent, disk)
