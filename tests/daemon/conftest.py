import contextlib
import http.client
import json
import socket

import pytest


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
