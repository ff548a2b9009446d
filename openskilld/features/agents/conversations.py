"""
What each conversation has been told. It lives on disk, so that a restarted daemon and a hook that runs alone both
know it, and it holds names and hashes but nothing that a user typed.
"""

import contextlib
import glob
import hashlib
import json
import os
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import locked, write_atomically
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.marks import LayeredMarks

MAX_CONVERSATIONS = 200
MAX_NAMES = 200
MAX_PROJECT_COMMANDS = 500
_MARKS_IN_FLIGHT = 16


class StoredMarks(Struct):
    marks: dict[str, str]
    version: int = 1


class Surroundings(Struct, forbid_unknown_fields=True):
    """What an agent's start hook last saw."""

    names: list[str] = []  # of its variables
    path: str | None = None
    commands: tuple[str, ...] = ()  # of the projects that it has worked in, the latest first


class Told(Struct, forbid_unknown_fields=True):
    key: str  # of the offer that the conversation last heard of; empty while it has had no block
    suggested: list[str] = []
    workspace: str | None = None  # where it began
    ran: list[str] = []  # the skills that the user has run


class Summaries(Struct, forbid_unknown_fields=True):
    """By workspace, the line that the user was last shown."""

    lines: dict[str, str] = {}


class Delivery(Struct, forbid_unknown_fields=True):
    """What is to be recorded once an answer has been written."""

    session: str
    told: Told
    summary: str | None = None


class Conversations:
    """
    One agent's. Those that heard of the same offer share the files of its marks, read only when the offer has changed.
    On a full or read-only disk the model is told things twice, which is better than not at all.
    """

    def __init__(self, places: Places, agent: str) -> None:
        self._folder, self._agent = os.path.join(places.state, "conversations"), agent
        self._surroundings = f"{self._folder}/variables-{agent}.json"
        self._summaries = f"{self._folder}/summaries-{agent}.json"

    def recall(self, session: str) -> Told | None:
        return _read(self._told_path(session), Told) if session else None

    def marks(self, key: str) -> dict[str, str] | None:
        # Not as a `Record`, which would take several times as long over ten thousand of them.
        with contextlib.suppress(OSError, ValueError), open(self._marks_path(key), "rb") as file:
            return msgspec.json.decode(file.read(), type=StoredMarks).marks
        return None

    def keep_marks(self, marks: LayeredMarks) -> None:
        for layer in (marks.common, marks.own):
            if not os.path.exists(path := self._marks_path(layer.key)):
                with contextlib.suppress(OSError, ValueError), locked(f"{self._folder}/lock"):
                    write_atomically(path, msgspec.json.encode(StoredMarks(layer.by_name)), durable=False)
                    self._drop_unheard_marks()

    def _drop_unheard_marks(self) -> None:
        """The newest may belong to answers that are still on their way. Reading every conversation is done seldom."""
        if sum(name.startswith("marks-") for name in os.listdir(self._folder)) % _MARKS_IN_FLIGHT == 0:
            told = filter(None, (_read(path, Told) for path in self._oldest_first("told")))
            heard = {self._marks_path(key) for each in told for key in each.key.split("+")}
            for path in set(self._oldest_first("marks")[:-_MARKS_IN_FLIGHT]) - heard:
                os.unlink(path)

    def record(self, delivery: Delivery) -> None:
        told, path = delivery.told, self._told_path(delivery.session)
        with contextlib.suppress(OSError), locked(f"{self._folder}/lock"):
            if delivery.session:
                is_new = not os.path.exists(path)
                _write(path, replace(told, suggested=told.suggested[-MAX_NAMES:], ran=told.ran[-MAX_NAMES:]))
                for oldest in self._oldest_first("told")[:-MAX_CONVERSATIONS] if is_new else ():
                    os.unlink(oldest)
            if delivery.summary is not None:
                lines = (_read(self._summaries, Summaries) or Summaries()).lines
                lines.pop(workspace := told.workspace or "", None)
                newest = [*lines.items(), (workspace, delivery.summary)][-MAX_CONVERSATIONS:]
                _write(self._summaries, Summaries(dict(newest)))

    def summary(self, workspace: str | None) -> str:
        return found.lines.get(workspace or "", "") if (found := _read(self._summaries, Summaries)) else ""

    def surroundings(self) -> Surroundings:
        return _read(self._surroundings, Surroundings) or Surroundings()

    def keep_surroundings(self, catalog: Catalog, commands: Iterable[str]) -> None:
        earlier, caller = self.surroundings(), catalog.caller
        if fresh := [name for name in commands if name not in earlier.commands]:
            commands = (*fresh, *earlier.commands)[:MAX_PROJECT_COMMANDS]
        now = Surroundings(sorted(caller.env or ()), caller.path, tuple(commands) if fresh else earlier.commands)
        if now != earlier:
            with contextlib.suppress(OSError):
                _write(self._surroundings, now)

    def _oldest_first(self, kind: str) -> list[str]:
        return sorted(glob.glob(f"{glob.escape(self._folder)}/{kind}-*.json"), key=os.path.getmtime)

    def _told_path(self, session: str) -> str:
        name = hashlib.sha256(f"{self._agent}\0{session}".encode(errors="replace")).hexdigest()[:24]
        return f"{self._folder}/told-{name}.json"

    def _marks_path(self, key: object) -> str:
        return f"{self._folder}/marks-{key}.json"


def _write(path: str, content: Struct) -> None:
    """As a `Record` would, but without waiting for the disk: a hook has little time, and this is safe to lose."""
    write_atomically(path, json.dumps({"version": 1, **msgspec.to_builtins(content)}).encode(), durable=False)


def _read[T](path: str, kind: type[T]) -> T | None:
    try:
        return Record(path, kind).find()
    except OpenskilldError:
        return None
