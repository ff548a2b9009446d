"""A route's answer, encoded at most once however often it is sent."""

import hashlib
import json
from typing import Generic, TypedDict, TypeVar

import msgspec

from openskilld.base.errors import OpenskilldError

T = TypeVar("T", covariant=True)


class Problem(TypedDict):
    code: str
    message: str


class Failure(TypedDict):
    error: Problem


class Reply(Generic[T]):
    """`text` is for routes that answer in plain text unless JSON is asked for."""

    __slots__ = ("_encoded", "data", "text")

    def __init__(self, data: T, text: str | None = None) -> None:
        self.data = data
        self.text = text
        self._encoded: dict[bool, tuple[bytes, str]] = {}

    @staticmethod
    def of_error(error: OpenskilldError) -> "Reply[Failure]":
        return Reply({"error": {"code": error.code, "message": error.message}})

    def encoded(self, as_json: bool = True) -> tuple[bytes, str]:
        """The body and its ETag."""
        if as_json not in self._encoded:
            body = _json(self.data) + b"\n" if as_json else (self.text or "").encode(errors="replace")
            self._encoded[as_json] = body, f'"{hashlib.sha256(body).hexdigest()[:20]}"'
        return self._encoded[as_json]


def _json(data: object) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(data), indent=0)
    except UnicodeEncodeError:  # a file name outside UTF-8
        return json.dumps(data, ensure_ascii=False).encode(errors="replace")
