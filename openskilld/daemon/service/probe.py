"""Asks the daemon itself how it is, with no falling back on an engine in this process."""

import contextlib
import json
import os

from openskilld.api.routes.status import Status
from openskilld.client.address import known_sockets
from openskilld.client.wire import Connection, Unreachable, refusal


def daemon_status() -> Status:
    """Raises `Unreachable`, or the daemon's own error."""
    with contextlib.closing(Connection()) as connection:
        code, body = connection.ask("/v1/status", {})
    if code != 200:
        raise refusal(code, body)
    reply: Status = json.loads(body)
    return reply


def running_daemons() -> list[Status]:
    """Each of this user's that answers, whatever its version and config."""
    found = []
    for path in dict.fromkeys(map(os.path.realpath, known_sockets())):
        with contextlib.suppress(Unreachable), contextlib.closing(Connection(path, any_setup=True)) as connection:
            code, body = connection.ask("/v1/status", {})
            if code == 200:
                found.append(json.loads(body))
    return found
