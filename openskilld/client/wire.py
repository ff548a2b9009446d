"""Just enough HTTP to ask our own daemon: `http.client` alone would take longer to import than the answer."""

import _socket
import json
import os
import sys

from openskilld import __version__
from openskilld.base.errors import OpenskilldError
from openskilld.client.address import chosen_socket, known_sockets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

TIMEOUT = 60.0
OTHER_SETUP = 409  # the daemon is another version, or reads another home folder or config than we would
_OVERLOADED = 503


class Unreachable(Exception):
    """No daemon answered. `surprising` is false when there simply is none, or a sandbox forbids sockets."""

    def __init__(self, cause: str, *, surprising: bool = False, denied: bool = False, status: int = 0) -> None:
        super().__init__(cause)
        self.surprising = surprising
        self.denied = denied
        self.status = status  # where a daemon refused us


def refusal(status: int, body: bytes) -> Unreachable | OpenskilldError:
    """What an error reply means. `Unreachable` is for a daemon that cannot serve us, whatever we ask."""
    error = json.loads(body)["error"]
    if status in (OTHER_SETUP, _OVERLOADED):
        return Unreachable(error["message"], surprising=True, status=status)
    return OpenskilldError(**error, status=status)


def peer_uid(connection: _socket.socket) -> int:
    if sys.platform == "linux":
        return int.from_bytes(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)[4:8], sys.byteorder)
    # macOS and the BSDs: SOL_LOCAL, LOCAL_PEERCRED and a `struct xucred`.
    return int.from_bytes(connection.getsockopt(0, 1, 76)[4:8], sys.byteorder)


def percent_encoded(text: str) -> str:
    return "".join(
        chr(byte) if byte < 128 and (chr(byte).isalnum() or byte in b"/-_.") else f"%{byte:02X}"
        for byte in os.fsencode(text)
    )


class Connection:
    """One kept connection. It is not for two threads at once."""

    def __init__(
        self, socket_path: str | None = None, timeout: float | None = TIMEOUT, *, any_setup: bool = False
    ) -> None:
        chosen = socket_path or chosen_socket()
        self._headers = "Host: localhost\r\nAccept: application/json\r\n"
        if not any_setup:
            self._headers += f"Openskilld-Version: {__version__}\r\n"
        if not chosen and not any_setup:
            self._headers += f"Openskilld-Home: {percent_encoded(os.path.abspath(os.path.expanduser('~')))}\r\n"
            if config := os.environ.get("OPENSKILLD_CONFIG"):
                self._headers += f"Openskilld-Config: {percent_encoded(os.path.abspath(config))}\r\n"
        failures = []
        for self.path in [chosen] if chosen else known_sockets():
            try:
                self.socket = _connect(self.path, timeout)
                return
            except Unreachable as error:
                failures.append(error)
        raise max(failures, key=lambda error: (error.surprising, error.denied))

    def send(self, path: str, keys: Mapping[str, object], version: str = "1.1") -> None:
        body = json.dumps(keys).encode()
        head = f"POST {percent_encoded(path)} HTTP/{version}\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n"
        self.socket.sendall(head.encode() + body)

    def ask(self, path: str, keys: Mapping[str, object]) -> tuple[int, bytes]:
        """The status and the JSON body."""
        try:
            self.send(path, keys)
            status, body = self.receive()
        except (OSError, ValueError, IndexError) as error:
            self.close()
            raise Unreachable(f"the daemon at {self.path} did not answer ({error})", surprising=True) from None
        if status >= 400 and isinstance(refused := refusal(status, body), Unreachable):
            self.close()
            raise refused
        return status, body

    def close(self) -> None:
        self.socket.close()

    def receive(self) -> tuple[int, bytes]:
        received = b""
        while b"\r\n\r\n" not in received:
            received += self._more()
        head, _, start = received.partition(b"\r\n\r\n")
        left = int(head.lower().split(b"\r\ncontent-length:")[1].split(b"\r\n")[0]) - len(start)
        parts = [start]
        while left > 0:
            parts.append(self._more())
            left -= len(parts[-1])
        return int(head[9:12]), b"".join(parts)

    def _more(self) -> bytes:
        if not (received := self.socket.recv(1 << 18)):
            raise ConnectionError("the connection was closed")
        return received


def _connect(path: str, timeout: float | None) -> _socket.socket:
    foreign = Unreachable(f"refusing the socket {path}: another user owns it", surprising=True)
    connection = None
    try:
        if os.stat(path).st_uid != os.geteuid():
            raise foreign
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        connection.settimeout(timeout)
        connection.connect(path)
        # Under socket activation it is systemd, as root, that listens.
        if peer_uid(connection) in (os.geteuid(), 0):
            return connection
        failure = foreign
    except PermissionError as error:
        failure = Unreachable(f"a sandbox or file mode denies the socket {path} ({error.strerror})", denied=True)
    except FileNotFoundError, NotADirectoryError, ConnectionRefusedError:
        failure = Unreachable(f"no daemon is listening on {path}")
    except OSError as error:
        failure = Unreachable(f"cannot connect to {path} ({error})", surprising=True)
    if connection:
        connection.close()
    raise failure
