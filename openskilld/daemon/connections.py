"""Serves each connection, and bounds what clients can tie up. Past a limit, the one silent longest makes way."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from openskilld.base.errors import OpenskilldError
from openskilld.daemon.http import HttpRequest, HttpResponse
from openskilld.daemon.peer import Peer

MAX_CONNECTIONS = 512
MAX_UNFINISHED_BYTES = 32 * 1024 * 1024  # over all requests that have not fully arrived

_TOO_MANY = f"The limit of {MAX_CONNECTIONS} connections is reached. Close some and try again."
_TOO_MUCH = f"Unfinished requests exceed the limit of {MAX_UNFINISHED_BYTES // 2**20} MB in all. Try again."


class Connections:
    """`answer` gives None where it has written a stream itself, which ends the connection."""

    def __init__(self, answer: Callable[[HttpRequest, Peer], Awaitable[HttpResponse | None]]) -> None:
        self.open: set[Peer] = set()
        self.dropped = 0
        self._answer = answer
        # Those for which we wait, longest silent first, with the bytes of request that each has sent.
        self._waiting: dict[Peer, int] = {}
        self._unfinished = 0
        self._busy: set[Peer] = set()  # from a whole request to the end of its reply
        self._stopping = False

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.open.add(peer := Peer(reader, writer, self._wait_for))
        try:
            with contextlib.suppress(OSError, asyncio.CancelledError):
                try:
                    self._wait_for(peer)
                    while await self._exchange(peer):
                        await asyncio.sleep(0)  # or a client that sends without waiting would keep out all others
                except OpenskilldError as error:
                    await peer.refuse(error)
        finally:
            self._forget(peer)
            peer.close()

    async def _exchange(self, peer: Peer) -> bool:
        """Whether another may follow."""
        if not (request := await peer.next_request()) or peer not in self.open:
            return False
        # A connection is never dropped while it is the one that waits.
        self._unfinished -= self._waiting.pop(peer, 0)
        self._busy.add(peer)
        if not (response := await self._answer(request, peer)):
            return False
        self._wait_for(peer)
        await peer.reply(request, response)
        self._busy.discard(peer)
        return request.keep_alive and not self._stopping

    async def close(self, seconds: float) -> None:
        """A stop waits for our own work, but not for a request that has not fully arrived."""
        self._stopping = True
        for peer in self.open - self._busy:
            stopping = OpenskilldError("stopping", "The daemon is stopping. Try again.", 503)
            peer.drop(stopping if self._waiting.get(peer) else None)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._busy:
                    await asyncio.sleep(0.01)

    def _wait_for(self, peer: Peer, received: int = 0) -> None:
        if peer in self.open:
            self._waiting[peer] = self._waiting.pop(peer, 0) + received
            self._unfinished += received
        while len(self.open) > MAX_CONNECTIONS and self._waiting:
            self._drop(next(iter(self._waiting)), _TOO_MANY)
        while self._unfinished > MAX_UNFINISHED_BYTES:
            self._drop(next(each for each, held in self._waiting.items() if held), _TOO_MUCH)

    def _drop(self, peer: Peer, message: str) -> None:
        self.dropped += 1
        self._forget(peer)
        peer.drop(OpenskilldError("too_many_connections", message, 503))

    def _forget(self, peer: Peer) -> None:
        self.open.discard(peer)
        self._busy.discard(peer)
        self._unfinished -= self._waiting.pop(peer, 0)
