"""Something that the user should hear of. It travels as a structure, and becomes a sentence only to be shown."""

from collections.abc import Sequence
from typing import TypedDict

from msgspec import Struct
from msgspec.structs import asdict


class Notice(Struct, frozen=True):
    topic: str  # such as `settings`, `plugins`, `sources`, `trust`, `installs`, `unusable` or `budget`
    message: str
    fix: str = ""  # the next step, where the message does not end with it

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".rstrip()


class Noticed(TypedDict):
    """A reply's notices, as sentences and as `{topic, message, fix}`."""

    notices: list[str]
    notice_details: list[dict[str, str]]


def noticed(notices: Sequence[Notice]) -> Noticed:
    return {"notices": list(map(str, notices)), "notice_details": list(map(asdict, notices))}
