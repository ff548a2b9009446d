"""`/v1/events`: one server-sent event each time a caller's revision changes."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator

from msgspec import Struct, field

from openskilld.api.routes.openapi import ChangeEvent
from openskilld.base.errors import OpenskilldError
from openskilld.daemon.changes import Change, Snapshot
from openskilld.daemon.http import HttpRequest, HttpResponse
from openskilld.daemon.peer import Peer
from openskilld.daemon.reloader import Reloader
from openskilld.engine.caller import Caller
from openskilld.engine.engine import Engine

MAX_STREAMS = 128
HEARTBEAT_SECONDS = 20


class _Stream(Struct, eq=False):
    """Only the latest snapshot is kept, so a slow reader gets fewer, larger events and costs no memory."""

    caller: Caller
    latest: Snapshot | None  # None ends the stream
    news: asyncio.Event = field(default_factory=asyncio.Event)

    def offer(self, snapshot: Snapshot | None) -> None:
        if self.latest and snapshot is not self.latest:
            self.latest = snapshot
            self.news.set()


class Streams:
    def __init__(self, engine: Engine, reloader: Reloader) -> None:
        self._engine = engine
        self._reloader = reloader
        self._loop = asyncio.get_running_loop()
        self._open: dict[_Stream, float] = {}  # each with the moment of its first snapshot
        reloader.listeners.append(self._publish)

    def __len__(self) -> int:
        return len(self._open)

    async def serve(self, http: HttpRequest, connection: Peer, caller: Caller, first: Snapshot) -> None:
        if len(self._open) >= MAX_STREAMS:
            message = f"The limit of {MAX_STREAMS} open event streams is reached. Close one and try again."
            raise OpenskilldError("too_many_streams", message, 503)
        stream = _Stream(caller, first)
        self._open[stream] = self._loop.time()
        gone = asyncio.create_task(connection.hanging_up())
        gone.add_done_callback(lambda _: stream.offer(None))
        self._follow()
        try:
            with contextlib.suppress(OSError):
                await _send(http, connection, _events(stream, first))
        finally:
            gone.cancel()
            del self._open[stream]
            self._follow()

    def close(self) -> None:
        for stream in self._open:
            stream.offer(None)

    def _follow(self) -> None:
        self._engine.follow(stream.caller for stream in self._open)

    def _publish(self) -> None:
        """Runs on the reloader's thread."""
        since = self._reloader.since
        for stream, opened in self._open.copy().items():
            if opened < since:  # else its first snapshot may be the newer, and another reload is due
                catalog = self._engine.refresh(stream.caller, since)
                if catalog or not self._engine.knows(stream.caller):  # through a stall, the stream waits
                    self._loop.call_soon_threadsafe(stream.offer, Snapshot.of(catalog) if catalog else None)


async def _send(http: HttpRequest, connection: Peer, events: AsyncIterator[bytes]) -> None:
    """HTTP/1.0 has no chunks."""
    chunked = {"Transfer-Encoding": "chunked"} if http.version == "1.1" else {}
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "Connection": "close", **chunked}
    await connection.write(HttpResponse(200, headers).head(http.version), patient=True)
    if http.method != "HEAD":
        async for event in events:
            await connection.write(b"%x\r\n%b\r\n" % (len(event), event) if chunked else event, patient=True)
        await connection.write(b"0\r\n\r\n" if chunked else b"")


async def _events(stream: _Stream, sent: Snapshot) -> AsyncIterator[bytes]:
    yield _event(Change(sent.revision))
    while latest := stream.latest:
        if latest.revision != sent.revision:
            change, sent = latest.since(sent), latest
            yield _event(change)
            continue
        stream.news.clear()
        try:
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                await stream.news.wait()
        except TimeoutError:
            yield b":\n\n"


def _event(change: Change) -> bytes:
    added, changed, removed = map(list, (change.added, change.changed, change.removed))
    data = ChangeEvent(revision=change.revision, added=added, changed=changed, removed=removed)
    return f"id: {change.revision}\ndata: {json.dumps(data)}\n\n".encode()
