"""The daemon's side of systemd's protocols: sd_listen_fds(3), sd_notify(3) and the watchdog."""

import asyncio
import contextlib
import os
import socket
import time

from openskilld.base.errors import OpenskilldError

_FIRST_DESCRIPTOR = 3
_BUSY_SHARE = 0.2  # of one processor
_LONGEST_WORK = 600  # seconds, as for the first reading of a very large library


class Systemd:
    """Takes its variables out of the environment, since installers must not inherit them."""

    def __init__(self) -> None:
        take, pid = os.environ.pop, str(os.getpid())
        descriptors, microseconds, address = (
            take("LISTEN_FDS", ""),
            take("WATCHDOG_USEC", ""),
            take("NOTIFY_SOCKET", ""),
        )
        take("LISTEN_FDNAMES", "")
        self.listener = _inherited(descriptors) if take("LISTEN_PID", "") == pid else None
        self._watchdog_seconds = int(microseconds or 0) / 1e6 if take("WATCHDOG_PID", pid) == pid else 0
        self._address = f"\0{address[1:]}" if address.startswith("@") else address

    def notify(self, state: str) -> None:
        if self._address:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)

    async def keep_pinging(self, path: str) -> None:
        """Each ping stands for a request that was answered on our own socket, or that is still being worked on."""
        if not (pause := self._watchdog_seconds / 4):
            return
        while True:
            request, began, used = asyncio.create_task(_is_answered(path)), time.monotonic(), time.process_time()
            while not (await asyncio.wait([request], timeout=pause))[0]:
                before, used = used, time.process_time()
                if used - before > _BUSY_SHARE * pause and time.monotonic() - began < _LONGEST_WORK:
                    self.notify("WATCHDOG=1")
            if request.result():
                self.notify("WATCHDOG=1")
            await asyncio.sleep(pause)


async def _is_answered(path: str) -> bool:
    """An error counts too, such as a broken config's: a restart would not mend it."""
    try:
        reader, writer = await asyncio.open_unix_connection(path)
        with contextlib.closing(writer):
            writer.write(b"GET /v1/status HTTP/1.0\r\n\r\n")
            return (await reader.read()).startswith(b"HTTP/")
    except OSError:
        return False


def _inherited(descriptors: str) -> socket.socket:
    listener = socket.socket(fileno=_FIRST_DESCRIPTOR)
    # Only a Unix socket tells who is at the other end.
    if (descriptors, listener.family, listener.type) != ("1", socket.AF_UNIX, socket.SOCK_STREAM):
        message = (
            "The socket unit must have exactly one `ListenStream=`, with a path. Run `openskilld service install`."
        )
        raise OpenskilldError("bad_socket", message, 500)
    listener.set_inheritable(False)
    return listener
