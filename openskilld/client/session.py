"""Asks the daemon, or the same engine in this process when no daemon can be reached."""

import _thread
import json
import os

from openskilld.client.wire import OTHER_SETUP, TIMEOUT, Connection, Unreachable, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from openskilld.api.app import App
    from openskilld.api.reply import Reply


def own_environment() -> dict[str, object]:
    """The request keys that describe this process. Only the names of variables travel."""
    return {
        "home": os.path.abspath(os.path.expanduser("~")),
        "path": os.environ.get("PATH", ""),
        "env": [name for name, value in os.environ.items() if value.strip()],
    }


class Session:
    """`unreachable` says why the last answer did not come from the daemon. Threads may share one."""

    def __init__(self, socket_path: str | None = None, timeout: float = TIMEOUT) -> None:
        self.unreachable: Unreachable | None = None
        self._socket_path = socket_path
        self._timeout = timeout
        self._tried_retiring = False
        self._idle: list[Connection] = []  # one for each request at a time, so that none waits for another
        self._app: App | None = None
        self._lock = _thread.allocate_lock()

    def ask(self, path: str, keys: Mapping[str, object]) -> Any:
        """The reply, of the type that the route declares."""
        body = self._from_daemon(path, keys)
        return self._in_process(path, keys).data if body is None else json.loads(body)

    def ask_here(self, path: str, keys: Mapping[str, object]) -> Any:
        """The same, without trying the daemon."""
        return self._in_process(path, keys).data

    def ask_encoded(self, path: str, keys: Mapping[str, object]) -> bytes:
        return self._from_daemon(path, keys) or self._in_process(path, keys).encoded()[0]

    def close(self) -> None:
        while connection := self._take():
            connection.close()

    def _take(self) -> Connection | None:
        with self._lock:
            return self._idle.pop() if self._idle else None

    def _from_daemon(self, path: str, keys: Mapping[str, object]) -> bytes | None:
        kept, self.unreachable = self._take(), None
        try:
            connection = kept or Connection(self._socket_path, self._timeout)
            status, body = connection.ask(path, keys)
        except Unreachable as error:
            self.unreachable = error
            if error.status == OTHER_SETUP and not self._tried_retiring:
                from openskilld.client.outdated import retire_outdated

                self._tried_retiring = True
                if retire_outdated(self._socket_path):
                    return self._from_daemon(path, keys)
            # A kept connection may only have outlived its daemon.
            return self._from_daemon(path, keys) if kept else None
        self._idle.append(connection)
        if status >= 400:
            raise refusal(status, body)
        return body

    def _in_process(self, path: str, keys: Mapping[str, object]) -> Reply[object]:
        from openskilld.api.app import App
        from openskilld.api.router import answer

        with self._lock:
            self._app = self._app or App()
        # With no watcher here, nothing could vouch for an earlier check.
        return answer(self._app, path, {**keys, "max_age": None})
