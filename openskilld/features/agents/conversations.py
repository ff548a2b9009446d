"""
What each conversation has been told. It lives on disk, so that a restarted daemon and a hook that runs alone both
know it, and it holds names and hashes but nothing that a user typed.
"""

import contextlib
import glob
import hashlib
import os
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import locked
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.features.agents.offer import Offer

MAX_CONVERSATIONS = 200
MAX_SUGGESTED = 200


T = TypeVar("T")


class Marks(Struct, forbid_unknown_fields=True):
    marks: dict[str, str]


class SeenVariables(Struct, forbid_unknown_fields=True):
    names: list[str]


class Told(Struct, forbid_unknown_fields=True):
    key: str  # of the offer that the conversation last heard of
    suggested: list[str]


class Conversation:
    """Conversations that heard of the same offer share one file of its marks, read only when the offer has changed."""

    def __init__(self, places: Places, agent: str, session: str = "") -> None:
        self._folder = os.path.join(places.state, "conversations")
        name = hashlib.sha256(f"{agent}\0{session}".encode(errors="replace")).hexdigest()[:24]
        self._path = f"{self._folder}/told-{name}.json"
        self._variables_path = f"{self._folder}/variables-{agent}.json"
        self._anonymous = not session

    def recall(self) -> Told | None:
        return _read(self._path, Told)

    def marks(self, told: Told) -> dict[str, str] | None:
        return found.marks if (found := _read(self._marks_path(told.key), Marks)) else None

    def keep(self, offer: Offer, suggested: Iterable[str] = ()) -> None:
        """On a full or read-only disk the model is told things twice, which is better than not at all."""
        if self._anonymous:
            return
        with contextlib.suppress(OSError), locked(f"{self._folder}/lock"):
            Record(self._path, Told).write(Told(offer.key, list(suggested)[-MAX_SUGGESTED:]))
            conversations = glob.glob(f"{glob.escape(self._folder)}/told-*.json")
            if len(conversations) > MAX_CONVERSATIONS:
                conversations.sort(key=os.path.getmtime)
                while len(conversations) > MAX_CONVERSATIONS:
                    os.unlink(conversations.pop(0))
            if not os.path.exists(self._marks_path(offer.key)):
                in_use = {self._marks_path(told.key) for path in conversations if (told := _read(path, Told))}
                for path in set(glob.glob(f"{glob.escape(self._folder)}/marks-*.json")) - in_use:
                    os.unlink(path)
                Record(self._marks_path(offer.key), Marks).write(Marks(offer.marks))

    def variables(self) -> list[str]:
        """The names that the agent had set when its latest conversation began."""
        return seen.names if (seen := _read(self._variables_path, SeenVariables)) else []

    def keep_variables(self, names: Iterable[str]) -> None:
        with contextlib.suppress(OSError):
            Record(self._variables_path, SeenVariables).write(SeenVariables(sorted(names)))

    def _marks_path(self, key: object) -> str:
        return f"{self._folder}/marks-{key}.json"


def _read(path: str, kind: type[T]) -> T | None:
    try:
        return Record(path, kind).find()
    except OpenskilldError:
        return None
