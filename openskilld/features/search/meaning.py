"""Says how near a message is in meaning to each skill, as far as the model and the vectors are there."""

import itertools
import json
import math
import threading
import time
from collections.abc import Callable, Sequence

from msgspec import Struct

from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.search.connection import ModelRefused, WorkerConnection
from openskilld.features.search.models import Model, ModelFiles, ModelProblem, chosen_model
from openskilld.features.search.protocol import MOST_GROUPS, Alike, Compare, Comparison, Embed, Progress, Register
from openskilld.features.search.question import content_key, layers, own_skills
from openskilld.features.search.source import IndexEntry
from openskilld.features.search.vectors import VectorCache
from openskilld.features.usage.importance import importance
from openskilld.pipeline.verdict import Verdict

_MOST_NEAR = 100
_OPENING, _ENDING = 320, 160  # characters of a long message; a request stands before or after what is pasted with it
_RETRY_SECONDS, _TRY_SECONDS = 300, 5
_numbers = itertools.count()


class _Group(Struct, eq=False):
    number: int
    skills: list[Verdict]
    keys: list[str]
    rows: dict[str, int]
    embedded_by: str = ""  # the key of a model that is known to have a vector for each
    tried: object = None  # the model, and how many had a vector, when the rest were last sent to be embedded


class Nearness(Struct, frozen=True):
    best: list[str]  # may name a skill that the workspace has displaced
    need: float
    understood: bool
    parts: list[tuple[dict[str, int], Sequence[float]]]

    def of(self, name: str) -> float | None:
        """The cosine; None while the skill has no vector."""
        rows, cosines = self.parts[-1] if name in self.parts[-1][0] else self.parts[0]
        cosine = cosines[rows[name]]
        return None if math.isnan(cosine) else round(cosine, 4)  # the last digits depend on where a row lies


def model_of(catalog: Catalog) -> Model | None:
    return chosen_model(catalog.settings.config.search.model, catalog.machine.places.cache)


class Meaning:
    def __init__(self, cache: str) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._worker: WorkerConnection | None = None
        self._failure: tuple[ModelFiles, float, ModelProblem] | None = None
        self._stopped = False
        self.awaited = False  # whether the user waits for every vector

    @property
    def loaded(self) -> bool:
        return (worker := self._worker) is not None and worker.running

    def try_out(self, catalog: Catalog) -> None:
        """A fetched model has checksums, but only loading it shows whether the model in a folder is one."""
        files, model = self.files(catalog), model_of(catalog)
        if model and not model.hub and isinstance(files, ModelFiles) and not self.embedded(catalog)[0]:
            self.embed(catalog, _TRY_SECONDS)

    def files(self, catalog: Catalog) -> ModelFiles | ModelProblem | None:
        """None where the user has turned the model off."""
        files = model.files() if (model := model_of(catalog)) else None
        if (failure := self._failure) and failure[0] == files and time.monotonic() < failure[1]:
            return failure[2]
        return files

    def near(self, catalog: Catalog, text: str, seconds: float) -> Nearness | None:
        """None if there is no model, or it cannot answer in time."""
        if len(text) > _OPENING + _ENDING:
            text = f"{text[:_OPENING]} {text[-_ENDING:]}"

        def compare(worker: WorkerConnection, groups: list[_Group], deadline: float) -> Nearness:
            order = Compare(text.encode(errors="replace").decode(), [group.number for group in groups], _MOST_NEAR)
            answer = worker.ask(order, Comparison, deadline)
            pairs = list(zip(groups, answer.groups, strict=True))
            best = [group.skills[row].name for group, scores in pairs for row in scores.best]
            parts = [(group.rows, memoryview(scores.cosines).cast("f")) for group, scores in pairs]
            return Nearness(best, answer.need, answer.understood, parts)  # type: ignore[arg-type]

        return self._with_worker(catalog, seconds, compare)

    def embed(self, catalog: Catalog, seconds: float) -> int | None:
        """Has the vectors that are lacking made in the background. Gives how many skills wait for one."""
        return self._with_worker(catalog, seconds, lambda worker, _, deadline: worker.ask(Progress(), int, deadline))

    def catch_up(self, catalog: Catalog, seconds: float) -> None:
        """Like `embed`, but it does not load the model again and again for vectors that cannot be made or kept."""
        if not isinstance(self.files(catalog), ModelFiles):
            return
        embedded, skills = self.embedded(catalog)
        attempt, groups = (self.files(catalog), embedded), _groups(catalog)
        if embedded < skills and groups[-1].tried != attempt and self.embed(catalog, seconds) is not None:
            groups[-1].tried = attempt

    def alike(self, catalog: Catalog, least: float, seconds: float) -> dict[tuple[str, str], float]:
        """Pairs of names with their cosine, among the skills that have a vector."""

        def pairs(worker: WorkerConnection, groups: list[_Group], deadline: float) -> dict[tuple[str, str], float]:
            whole = _as_group(list({each.name: each for group in groups for each in group.skills}.values()))
            self._register(worker, [], whole, deadline)
            found = worker.ask(Alike(whole.number, least), list[tuple[int, int, float]], deadline)
            return {(whole.skills[one].name, whole.skills[other].name): cosine for one, other, cosine in found}

        return self._with_worker(catalog, seconds, pairs) or {}

    def embedded(self, catalog: Catalog) -> tuple[int, int]:
        """How many skills have a vector in the cache, and of how many. This does not load the model."""
        files, groups, count = self.files(catalog), _groups(catalog), 0
        if isinstance(files, ModelFiles):
            for group in groups:
                known = group.embedded_by == files.key
                found = len(group.keys) if known else VectorCache(self._cache, files.key).count(group.keys)
                group.embedded_by = files.key if found == len(group.keys) else ""
                count += found
        return count, sum(len(group.keys) for group in groups)

    def release(self) -> None:
        """Gives the model's memory back now. The next search loads it again."""
        if worker := self._worker:
            self._worker = None
            worker.stop()

    def stop(self) -> None:
        self._stopped = True
        self.release()

    def _with_worker[T](
        self, catalog: Catalog, seconds: float, work: Callable[[WorkerConnection, list[_Group], float], T]
    ) -> T | None:
        deadline, files = time.monotonic() + seconds, self.files(catalog)
        if self._worker and self._worker.files != files:
            self.release()
        if not isinstance(files, ModelFiles) or not (groups := _groups(catalog)):
            return None
        order = importance(catalog).ordered  # outside the lock, since it may read the workspace
        if not self._lock.acquire(timeout=seconds):
            return None
        try:
            while not self._stopped:
                # One that has answered before may have left for being idle.
                may_have_left = self._worker is not None and self._worker.loaded
                try:
                    worker = self._worker = self._worker or WorkerConnection(files, self._cache)
                    for group in groups:
                        self._register(worker, order, group, deadline)
                    return work(worker, groups, deadline)
                except TimeoutError:
                    break
                except (EOFError, OSError, ModelRefused) as error:
                    released = self._worker is None and isinstance(error, EOFError)
                    self.release()
                    if not (may_have_left or released):
                        self._fail(files, str(error) or "its process ended")
                        break
            return None
        finally:
            self._lock.release()

    def _register(self, worker: WorkerConnection, order: Sequence[Verdict], group: _Group, deadline: float) -> None:
        if group.number in list(worker.groups)[-MOST_GROUPS // 2 :]:
            return
        if lacking := worker.ask(Register(group.number, group.keys), list[int], deadline):
            group.embedded_by = ""
            rank = {verdict: at for at, verdict in enumerate(order)} if len(lacking) > 1 else {}
            lacking.sort(key=lambda row: rank.get(group.skills[row], len(rank)))
            lines = b"".join([_line(group.keys[row], group.skills[row]) for row in lacking])
            worker.ask(Embed(lines, self.awaited), int, deadline)
        worker.groups.pop(group.number, None)
        worker.groups[group.number] = None

    def _fail(self, files: ModelFiles, cause: str) -> None:
        why = f"the model {files.graph} cannot be run: {cause.rstrip('.')}"
        self._failure = files, time.monotonic() + _RETRY_SECONDS, ModelProblem(why, "set `search.model` to another")


def _groups(catalog: Catalog) -> list[_Group]:
    return [group for layer in layers(catalog) if (group := _group(layer)).keys]


@per_verdicts
def _group(layer: Catalog) -> _Group:
    return _as_group(list(own_skills(layer).values()))


def _as_group(skills: list[Verdict]) -> _Group:
    keys = [content_key(verdict) for verdict in skills]
    return _Group(next(_numbers), skills, keys, {verdict.name: row for row, verdict in enumerate(skills)})


def _line(key: str, verdict: Verdict) -> bytes:
    entry = IndexEntry(key, verdict.name, verdict.description, "", verdict.file.real_path, verdict.file.digest)
    return f"{json.dumps(entry)}\n".encode()
