"""Puts the MCP server together and runs it on standard input and output."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.extensions.skills.server import Skills
from mcp.server import apply_extensions
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import ListenHandler

from openskilld import __version__
from openskilld.base.errors import OpenskilldError
from openskilld.client.asynchronous import AsyncClient
from openskilld.client.on_demand import summon
from openskilld.mcp.changes import Announcer, current_revision
from openskilld.mcp.prompts import Prompts
from openskilld.mcp.resources import Resources
from openskilld.mcp.tools import Tools
from openskilld.settings.login import Login

# Codex keeps only the first 250 characters.
INSTRUCTIONS = (
    "Skills are the user's instructions for particular tasks. If one may apply, call load_skill before you act, "
    "or search_skills if you do not know its name. read_skill_file reads the files that a skill mentions."
)


async def serve(keys: Mapping[str, Any], budget: int | None, agent: str | None) -> None:
    """`keys` describe the caller. Returns when the host closes standard input."""
    async with AsyncClient(**keys) as client:
        revision = await current_revision(client)  # also stops us at once over a wrong profile or folder
        announcer = Announcer()
        server = _server(client, announcer, budget, agent)
        if agent:
            server.middleware.append(partial(_with_daemon, agent, keys["workspace"]))
        options = server.create_initialization_options(NotificationOptions(True, True, True))
        async with stdio_server() as (reader, writer), asyncio.TaskGroup() as tasks:
            following = tasks.create_task(announcer.follow(client, keys, revision))
            await server.run(reader, writer, options)
            following.cancel()


def _server(client: AsyncClient, announcer: Announcer, budget: int | None, agent: str | None) -> Server[Any]:
    prompts, resources = Prompts(client), Resources(client)
    tools = Tools(client, prompts, budget, agent)
    server: Server[Any] = Server(
        "openskilld",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
        on_list_prompts=prompts.list,
        on_get_prompt=prompts.get,
        on_list_resources=resources.list,
        on_read_resource=resources.read,
        on_subscriptions_listen=ListenHandler(announcer.bus),
    )
    server.add_notification_handler("notifications/initialized", types.NotificationParams, announcer.initialized)
    server.middleware.append(_refusals)
    if agent:
        server.middleware.append(partial(_with_hook_variables, client, agent))
    apply_extensions(server, [Skills(list_skills=resources.list_skills, get_skill=resources.get_skill)])
    return server


async def _refusals(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """The SDK would hide our message behind a general one."""
    try:
        return await call_next(ctx)
    except OpenskilldError as error:
        raise MCPError(types.INVALID_PARAMS if error.status < 500 else types.INTERNAL_ERROR, error.message) from None


async def _with_daemon(
    agent: str, workspace: str, ctx: ServerRequestContext[Any], call_next: CallNext
) -> HandlerResult:
    await asyncio.to_thread(summon, agent, workspace)
    return await call_next(ctx)


async def _with_hook_variables(
    client: AsyncClient, agent: str, ctx: ServerRequestContext[Any], call_next: CallNext
) -> HandlerResult:
    """Gemini CLI hides secrets' names from us but not from its hook, which may run after we have started."""
    seen = (await client.ask("/v1/hook", agent=agent))["env"]
    await client.use_variables([*Login.of_process().names, *seen])
    return await call_next(ctx)
