"""Follows `/v1/events`."""

import json

from openskilld.client.wire import Connection, Unreachable, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator, Mapping

    from openskilld.api.routes.openapi import ChangeEvent


def changes(keys: Mapping[str, object], socket_path: str | None = None) -> Generator[ChangeEvent]:
    """
    Yields `{revision, added, changed, removed}` for the caller that `keys` describe: first the current revision
    with no names, then each change. It ends only by raising, `Unreachable` when the daemon is absent or goes away.
    """
    connection = Connection(socket_path)  # the daemon's heartbeats come well within the timeout
    try:
        connection.send("/v1/events", keys, version="1.0")  # so that the reply is not chunked
        lines = _lines(connection)
        status = int(next(lines, b"").partition(b" ")[2][:3])
        for line in lines:
            if line.startswith(b"data:"):
                yield json.loads(line[5:])
            elif line.startswith(b"{"):
                raise refusal(status, line)
    except (OSError, ValueError) as error:
        raise Unreachable(f"the daemon at {connection.path} did not answer ({error})", surprising=True) from None
    finally:
        connection.close()
    raise Unreachable(f"the daemon at {connection.path} ended the stream")


def _lines(connection: Connection) -> Iterator[bytes]:
    unfinished = b""
    while received := connection.socket.recv(1 << 18):
        *lines, unfinished = (unfinished + received).split(b"\n")
        yield from lines
