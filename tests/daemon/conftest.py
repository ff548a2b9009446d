import contextlib
import http.client
import json
import socket
import subprocess

import pytest
from scratch import COMMAND, wait_for


class Client(socket.socket):
    """A connection that sends exactly the bytes given."""

    def reply(self):
        response = http.client.HTTPResponse(self)
        response.begin()
        return response.status, json.loads(response.read())

    def error(self):
        status, body = self.reply()
        return status, body["error"]["message"]


@pytest.fixture
def connect(user):
    with contextlib.ExitStack() as stack:

        def connect(sent=b""):
            client = stack.enter_context(Client(socket.AF_UNIX))
            client.connect(user.socket)
            client.settimeout(60)
            with contextlib.suppress(ConnectionError):
                client.sendall(sent)
            return client

        yield connect


@pytest.fixture
def status(user):
    return lambda: user.http("/v1/status")[1]


@pytest.fixture
def serve_confined(user):
    """Starts the daemon in user and mount namespaces of its own, after a script that may set their limits."""
    daemons = []

    def serve(script):
        confined = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]
        if subprocess.run(["env", *confined, script], env=user.env, capture_output=True).returncode:
            pytest.skip("needs user namespaces")
        command = [*confined, f'{script}\nexec "$0" serve', COMMAND]
        daemons.append(daemon := subprocess.Popen(command, env=user.env, stderr=subprocess.DEVNULL))
        wait_for(lambda: user.run("status", code=None).returncode == 0)
        return daemon

    yield serve
    for daemon in daemons:
        daemon.terminate()
        daemon.wait(30)
