"""The daemon's side of systemd's protocols: sd_listen_fds(3), sd_notify(3) and the watchdog."""

import asyncio
import contextlib
import os
import socket

from openskilld.base.errors import OpenskilldError

_FIRST_DESCRIPTOR = 3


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

    def keep_pinging(self) -> None:
        """Pings come from the event loop, so they stop when requests would no longer be read."""
        if self._watchdog_seconds:
            self.notify("WATCHDOG=1")
            asyncio.get_running_loop().call_later(self._watchdog_seconds / 3, self.keep_pinging)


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
