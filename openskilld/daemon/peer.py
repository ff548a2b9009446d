"""One client's connection: its requests in turn, and the replies to them."""

import asyncio
import contextlib
import select
from collections.abc import Callable

from openskilld.api.reply import Reply
from openskilld.base.errors import OpenskilldError
from openskilld.client.wire import peer_uid
from openskilld.daemon.http import HttpRequest, HttpResponse, RequestParser

IDLE_SECONDS = 300
STALL_SECONDS = 30
_LINGER_SECONDS = 5
_PIECE_BYTES = 128 * 1024


class Peer:
    """`on_traffic` hears of each sign of life, with the bytes of request that it brought."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_traffic: Callable[[Peer, int], None]
    ) -> None:
        self.uid = peer_uid(writer.get_extra_info("socket"))
        self._reader, self._writer, self._on_traffic = reader, writer, on_traffic
        self._parser = RequestParser()
        self._mid_reply = False

    async def next_request(self) -> HttpRequest | None:
        """None when the client has said all, or has been silent too long. Raises `OpenskilldError`."""
        parser, awaits_body = self._parser, False
        try:
            async with asyncio.timeout(IDLE_SECONDS) as limit:
                while not parser.requests:
                    if parser.under_way.method and not awaits_body:
                        awaits_body = True
                        limit.reschedule(asyncio.get_running_loop().time() + STALL_SECONDS)
                        if parser.under_way.headers.get("expect", "").lower() == "100-continue":
                            self._writer.write(HttpResponse(100, {}).head())
                    if not await self._receive():
                        return None
        except TimeoutError:
            if not awaits_body:
                return None
            message = f"The request did not arrive within the limit of {STALL_SECONDS} seconds."
            raise OpenskilldError("too_slow", message, 408) from None
        return parser.requests.popleft()

    async def _receive(self) -> bool:
        data = await self._reader.read(_PIECE_BYTES)
        self._parser.feed(data)
        self._on_traffic(self, len(data))
        return bool(data)

    async def reply(self, request: HttpRequest, response: HttpResponse) -> None:
        """Raises `ConnectionError`, or `TimeoutError` if the client stops reading."""
        if response.status != 304:
            response.headers["Content-Length"] = str(len(response.body))
        response.headers["Connection"] = "keep-alive" if request.keep_alive else "close"
        body = memoryview(b"" if request.method == "HEAD" else response.body)
        # Written whole, a large reply would be copied into a buffer for each client that stops reading.
        await self.write(response.head(request.version) + body[:_PIECE_BYTES])
        for start in range(_PIECE_BYTES, len(body), _PIECE_BYTES):
            self._on_traffic(self, 0)
            await self.write(body[start : start + _PIECE_BYTES])

    async def write(self, data: bytes | memoryview, *, patient: bool = False) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.write(data)
        if self._writer.transport.get_write_buffer_size():
            self._mid_reply = True
            self._writer.transport.set_write_buffer_limits(0)
            async with asyncio.timeout(None if patient else STALL_SECONDS):
                await self._writer.drain()
            self._mid_reply = False

    async def hanging_up(self) -> None:
        """Returns when the client does. nc and socat only shut their side, and still want the reply."""
        with contextlib.suppress(ConnectionError):
            while await self._reader.read(_PIECE_BYTES):
                pass
            if not self._writer.is_closing():
                hang_up = select.poll()
                hang_up.register(self._writer.get_extra_info("socket"), select.POLLHUP)
                if not hang_up.poll(0):
                    await asyncio.Future()

    async def refuse(self, error: OpenskilldError) -> None:
        """A client that is still sending may finish, or it would never come to read this."""
        await self.reply(HttpRequest(version="1.1"), error_response(error))
        self._writer.write_eof()
        async with asyncio.timeout(_LINGER_SECONDS):
            while await self._reader.read(_PIECE_BYTES):
                pass

    def drop(self, error: OpenskilldError | None = None) -> None:
        if error and not (self._mid_reply or self._writer.is_closing()):
            response = error_response(error)
            response.headers |= {"Content-Length": str(len(response.body)), "Connection": "close"}
            with contextlib.suppress(RuntimeError):  # it has had a refusal already
                self._writer.write(response.head() + response.body)
        self._writer.transport.abort()

    def close(self) -> None:
        self.drop()
        self._parser.close()


def error_response(error: OpenskilldError) -> HttpResponse:
    return HttpResponse(error.status, {"Content-Type": "application/json"}, Reply.of_error(error).encoded()[0])
