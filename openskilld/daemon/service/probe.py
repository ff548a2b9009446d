"""Asks the daemon itself how it is, with no falling back on an engine in this process."""

import contextlib
import json

from openskilld.api.routes.status import Status
from openskilld.client.wire import Connection, refusal


def daemon_status() -> Status:
    """Raises `Unreachable`, or the daemon's own error."""
    with contextlib.closing(Connection()) as connection:
        code, body = connection.ask("/v1/status", {})
    if code != 200:
        raise refusal(code, body)
    reply: Status = json.loads(body)
    return reply
