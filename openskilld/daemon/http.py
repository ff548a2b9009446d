"""Turns a client's bytes into requests, within limits, with llhttp as the parser. It does no I/O."""

from collections import deque
from http import HTTPStatus
from urllib.parse import unquote

import httptools
from msgspec import Struct

from openskilld.base.errors import OpenskilldError, bad_request

MAX_BODY_BYTES = 1024 * 1024
MAX_URL_BYTES = 64 * 1024
MAX_HEADER_BYTES = 8 * 1024
_MAX_HEAD_BYTES = 2 * MAX_URL_BYTES
_FRAMING = ("content-length", "transfer-encoding")


class HttpRequest(Struct):
    method: str = ""
    version: str = ""
    target: bytes = b""
    path: str = ""  # percent-decoded
    query: str = ""
    headers: dict[str, str] = {}  # by name in lower case
    body: bytes = b""
    keep_alive: bool = False


class HttpResponse(Struct):
    status: int
    headers: dict[str, str]
    body: bytes = b""

    def head(self, version: str = "1.1") -> bytes:
        lines = "".join([f"{name}: {value}\r\n" for name, value in self.headers.items()])
        return f"HTTP/{version} {self.status} {HTTPStatus(self.status).phrase}\r\n{lines}\r\n".encode()


class RequestParser:
    """The `on_` methods are llhttp's callbacks."""

    def __init__(self) -> None:
        self.requests: deque[HttpRequest] = deque()
        self.under_way = HttpRequest()  # it has a method once its head has arrived
        self._parser = httptools.HttpRequestParser(self)
        self._head_bytes = 0
        self._body = bytearray()

    def feed(self, data: bytes) -> None:
        """Raises `OpenskilldError`, and is then of no more use. Its message never quotes the request."""
        self._head_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            self._decline_upgrade(data[offer.args[0] :])
        except httptools.HttpParserError as error:
            if isinstance(error.__context__, OpenskilldError):
                raise error.__context__ from None
            advice = "Percent-encode spaces in a URL, or POST a JSON body."
            raise bad_request(f"The request is not valid HTTP. {advice}") from None
        if not self.under_way.method and self._head_bytes > _MAX_HEAD_BYTES:
            raise _head_too_large()

    def close(self) -> None:
        """The parser refers to us, so what has half arrived would otherwise wait for the next collection."""
        del self._parser
        self._body.clear()

    def _decline_upgrade(self, rest: bytes) -> None:
        """llhttp stops before the body of a request that offers another protocol, so a new parser reads on."""
        self.under_way, self._parser = self.requests.pop(), httptools.HttpRequestParser(self)
        framing = [f"{name}: {value}\r\n" for name, value in self.under_way.headers.items() if name in _FRAMING]
        self.under_way.keep_alive = False  # so that no client can have this done again and again
        self.feed(f"POST / HTTP/1.1\r\nConnection: close\r\n{''.join(framing)}\r\n".encode("latin-1"))
        if self.under_way.method:
            self.feed(rest)

    def on_url(self, part: bytes) -> None:
        if not self.under_way.method:
            self.under_way.target += part
            if len(self.under_way.target) >= MAX_URL_BYTES:
                raise _head_too_large()

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(name) + len(value) > MAX_HEADER_BYTES:
            raise _head_too_large()
        if not self.under_way.method:  # or it is a trailer
            self.under_way.headers.setdefault(name.decode("latin-1").lower(), value.decode("latin-1").rstrip())

    def on_headers_complete(self) -> None:
        request, parser = self.under_way, self._parser
        if not request.method:
            url = httptools.parse_url(request.target)
            request.path = unquote((url.path or b"/").decode(errors="replace"))
            request.query = (url.query or b"").decode(errors="replace")
            request.method, request.keep_alive = parser.get_method().decode(), parser.should_keep_alive()
            request.version = "1.1" if parser.get_http_version() == "1.1" else "1.0"
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise _body_too_large()

    def on_body(self, part: bytes) -> None:
        self._body += part
        if len(self._body) > MAX_BODY_BYTES:
            raise _body_too_large()

    def on_message_complete(self) -> None:
        self.under_way.body = bytes(self._body)
        self.requests.append(self.under_way)
        self.under_way, self._head_bytes = HttpRequest(), 0
        self._body.clear()


def _head_too_large() -> OpenskilldError:
    limits = f"{MAX_URL_BYTES // 1024} KB for the URL or {MAX_HEADER_BYTES // 1024} KB for a header"
    return OpenskilldError("too_large", f"The request is over the limit of {limits}. POST a JSON body.", 414)


def _body_too_large() -> OpenskilldError:
    return OpenskilldError("too_large", "The request is larger than the limit of 1 MB.", 413)
