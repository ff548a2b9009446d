"""`make run`: starts a daemon on a private socket with installs off, prints a block from it, and stops it."""

import json
import os
import subprocess
import sys
import tempfile
import time

from openskilld.client.session import own_environment
from openskilld.client.wire import Connection, Unreachable


def connect(daemon: subprocess.Popen[bytes], socket_path: str) -> Connection:
    deadline = time.monotonic() + 60
    while daemon.poll() is None and time.monotonic() < deadline:
        try:
            return Connection(socket_path)
        except Unreachable:
            time.sleep(0.02)
    sys.exit("The daemon did not start; its message is above.")


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        socket_path = os.path.join(folder, "socket")
        environment = os.environ | {"OPENSKILLD_SOCKET": socket_path, "XDG_CACHE_HOME": folder}
        with subprocess.Popen([sys.executable, "-m", "openskilld", "serve", "--no-install"], env=environment) as daemon:
            try:
                keys = own_environment() | {"workspace": os.getcwd()}
                status, body = connect(daemon, socket_path).ask("/v1/prompt", keys)
            finally:
                daemon.terminate()
    reply = json.loads(body)
    if status != 200:
        sys.exit(reply["error"]["message"])
    print(reply["text"], end="")
    for notice in reply["notices"]:
        print(notice, file=sys.stderr)


if __name__ == "__main__":
    main()
