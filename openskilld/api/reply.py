"""A route's answer, encoded at most once however often it is sent."""

import hashlib
import io
import json
from collections.abc import Iterator
from itertools import islice
from typing import TypedDict

import msgspec

from openskilld.base.errors import OpenskilldError

_ROWS_AT_ONCE = 200


class Problem(TypedDict):
    code: str
    message: str


class Failure(TypedDict):
    error: Problem


class Reply[T]:
    """`text` is for routes that answer in plain text unless JSON is asked for."""

    __slots__ = ("_data", "_encoded", "text")

    def __init__(self, data: T | None, text: str | None = None) -> None:
        self.text = text
        self._data = data
        self._encoded: dict[bool, tuple[bytes, str]] = {}

    @classmethod
    def with_rows(cls, data: T, rows: Iterator[object]) -> Reply[T]:
        """`data` with `rows` in its first list. Only the JSON is kept, which takes a third of the memory."""
        opening, _, ending = _json(data).partition(b"[]")
        body, separator = io.BytesIO(), b""
        body.write(opening + b"[")
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            body.write(separator + _json(some)[1:-1])
            separator = b", "
        body.write(b"]" + ending + b"\n")
        reply = cls(None)
        reply._encoded[True] = _tagged(body.getvalue())
        return reply

    @property
    def data(self) -> T:
        data: T = msgspec.json.decode(self._encoded[True][0]) if self._data is None else self._data
        return data

    @staticmethod
    def of_error(error: OpenskilldError) -> Reply[Failure]:
        return Reply({"error": {"code": error.code, "message": error.message}})

    def encoded(self, as_json: bool = True) -> tuple[bytes, str]:
        """The body and its ETag."""
        if as_json not in self._encoded:
            body = _json(self.data) + b"\n" if as_json else (self.text or "").encode(errors="replace")
            self._encoded[as_json] = _tagged(body)
        return self._encoded[as_json]


def _tagged(body: bytes) -> tuple[bytes, str]:
    return body, f'"{hashlib.sha256(body).hexdigest()[:20]}"'


def _json(data: object) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(data), indent=0)
    except UnicodeEncodeError:  # a file name outside UTF-8
        return json.dumps(data, ensure_ascii=False).encode(errors="replace")
