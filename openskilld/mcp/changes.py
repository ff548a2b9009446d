"""Tells the host when skills change, in whichever way its version of the protocol has."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Iterator, Mapping

from mcp.server.context import ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, PromptsListChanged, ResourcesListChanged, ToolsListChanged

from openskilld.base.errors import OpenskilldError
from openskilld.client.asynchronous import AsyncClient
from openskilld.client.events import changes
from openskilld.client.wire import Unreachable

POLL_SECONDS = 2


class Announcer:
    def __init__(self) -> None:
        self.bus = InMemorySubscriptionBus()  # for hosts that call `subscriptions/listen`
        self._session: ServerSession | None = None  # for hosts that call `initialize`

    async def initialized(self, context: ServerRequestContext[object], params: object) -> None:
        self._session = context.session

    async def follow(self, client: AsyncClient, keys: Mapping[str, object], revision: str) -> None:
        """Runs until it is cancelled."""
        loop, due = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed, and the process is about to end
                for _ in _reasons_to_look(keys):
                    loop.call_soon_threadsafe(due.set)

        # A daemon thread, since it blocks on the socket and must not keep the process from ending.
        threading.Thread(target=wake, daemon=True).start()
        while await due.wait():
            due.clear()
            with contextlib.suppress(OpenskilldError):  # the host hears of it with its next request
                earlier, revision = revision, await current_revision(client)
                if revision != earlier:
                    await self._announce()

    async def _announce(self) -> None:
        for event in (ToolsListChanged(), PromptsListChanged(), ResourcesListChanged()):
            await self.bus.publish(event)
        if self._session:
            await self._session.send_tool_list_changed()
            await self._session.send_prompt_list_changed()
            await self._session.send_resource_list_changed()


async def current_revision(client: AsyncClient) -> str:
    return (await client.block(budget=0))["revision"]


def _reasons_to_look(keys: Mapping[str, object]) -> Iterator[object]:
    """The daemon's events; and while there is no daemon, a tick."""
    while True:
        with contextlib.suppress(Unreachable, OpenskilldError):
            yield from changes(keys)
        time.sleep(POLL_SECONDS)
        yield None
