"""The Python client for asyncio."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Self, Unpack

from openskilld.client.blocking import Client, Folder, Options


def _in_thread[**P, T](
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]]:
    # A thread rather than an asynchronous socket, because without a daemon the engine itself reads the disk.
    async def call(self: AsyncClient, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self._client, *args, **kwargs)

    functools.update_wrapper(call, method)
    return call


class AsyncClient:
    """`Client`, with methods to await."""

    def __init__(self, workspace: Folder | None = ".", *, socket: Folder | None = None, **options: Unpack[Options]):
        self._client = Client(workspace, socket=socket, **options)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    prompt = _in_thread(Client.prompt)
    block = _in_thread(Client.block)
    tools = _in_thread(Client.tools)
    skills = _in_thread(Client.skills)
    search = _in_thread(Client.search)
    show = _in_thread(Client.show)
    read_file = _in_thread(Client.read_file)
    commands = _in_thread(Client.commands)
    dispatch = _in_thread(Client.dispatch)
    ask = _in_thread(Client.ask)
    use_variables = _in_thread(Client.use_variables)
    close = _in_thread(Client.close)
