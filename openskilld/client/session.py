"""Asks the daemon, or the same engine in this process when no daemon can be reached."""

from __future__ import annotations

import json
import os

from openskilld.client.wire import TIMEOUT, Connection, Unreachable, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from openskilld.api.reply import Reply
    from openskilld.engine.engine import Engine


def own_environment() -> dict[str, object]:
    """The request keys that describe this process. Only the names of variables travel."""
    return {
        "home": os.path.abspath(os.path.expanduser("~")),
        "path": os.environ.get("PATH", ""),
        "env": [name for name, value in os.environ.items() if value.strip()],
    }


class Session:
    """`unreachable` says why the last answer did not come from the daemon. Not for two threads at once."""

    def __init__(self, socket_path: str | None = None, timeout: float = TIMEOUT) -> None:
        self.unreachable: Unreachable | None = None
        self._socket_path = socket_path
        self._timeout = timeout
        self._connection: Connection | None = None
        self._engine: Engine | None = None

    def ask(self, path: str, keys: Mapping[str, object]) -> dict[str, Any]:
        body = self._from_daemon(path, keys)
        data: dict[str, Any] = self._in_process(path, keys).data if body is None else json.loads(body)
        return data

    def ask_encoded(self, path: str, keys: Mapping[str, object]) -> bytes:
        return self._from_daemon(path, keys) or self._in_process(path, keys).encoded()[0]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _from_daemon(self, path: str, keys: Mapping[str, object]) -> bytes | None:
        kept, self._connection, self.unreachable = self._connection, None, None
        try:
            connection = kept or Connection(self._socket_path, self._timeout)
            status, body = connection.ask(path, keys)
        except Unreachable as error:
            self.unreachable = error
            # A kept connection may only have outlived its daemon.
            return self._from_daemon(path, keys) if kept else None
        self._connection = connection
        if status >= 400:
            raise refusal(status, body)
        return body

    def _in_process(self, path: str, keys: Mapping[str, object]) -> Reply:
        from openskilld.api.router import answer
        from openskilld.engine.engine import Engine

        self._engine = self._engine or Engine()
        # With no watcher here, nothing could vouch for an earlier check.
        return answer(self._engine, path, {**keys, "max_age": None})
