"""The worker's vectors: loaded from the cache, made for the skills that lack one, and compared with a message."""

import contextlib
import hashlib
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence

from openskilld.base.files import locked
from openskilld.features.search.encoder import Encoder, Vector, unit

# isort: split
import numpy as np  # after the encoder, which sets it up
from numpy.typing import NDArray

from openskilld.features.search.gist import gist
from openskilld.features.search.need import EXAMPLES, Need
from openskilld.features.search.protocol import MOST_GROUPS, Comparison, GroupScores
from openskilld.features.search.source import IndexEntry, read_body
from openskilld.features.search.vectors import VectorCache

_BODY_SHARE = 0.4
_FEW, _FEW_SECONDS = 32, 3.0  # skills that are worth waiting for, and for how long if their disk stalls
_LEARNING = "the examples"  # among what is pending, so that the worker stays and `index` waits
_LEARNING_SECONDS = 10.0
_BATCH = 16
_NICENESS = 19
_BLOCK = 1024  # rows; growing one array would need twice its memory for a moment
_USUAL_BASELINE = 0.08  # the most that unrelated texts have in common, for the model that scores were fitted on


class Space:
    def __init__(self, encode: Encoder, cache: VectorCache) -> None:
        self._encode, self._cache = encode, cache
        self._size = len(encode("size"))
        self._blocks: list[Vector] = []
        self._rows: dict[str, int] = {}
        self._groups: dict[int, NDArray[np.intp]] = {}
        self.pending: set[str] = set()
        # Some models find any two texts much alike. Their cosines are stretched to mean the same as ours.
        sample = self._embed_examples(EXAMPLES[::8])
        usual = max(0.0, float(np.median(sample @ sample.T)) - _USUAL_BASELINE)
        self._baseline = np.float32(usual / (1 - _USUAL_BASELINE))
        # On a slow machine the first load would take so long over the examples that it would count as stuck.
        self._need: Need | None = None
        self.pending.add(_LEARNING)
        (learning := threading.Thread(target=self._learn_need, daemon=True)).start()
        learning.join(_LEARNING_SECONDS)

    def _learn_need(self) -> None:
        self._need = Need(self._embed_examples(EXAMPLES), float(self._baseline))
        self.pending.discard(_LEARNING)

    def register(self, group: int, keys: list[str]) -> list[int]:
        new = [key for key in keys if key not in self._rows]
        for key in new:
            if (row := self._rows.setdefault(key, len(self._rows))) == len(self._blocks) * _BLOCK:
                self._blocks.append(np.empty((_BLOCK, self._size), np.float32))
            self._vector(row)[:] = np.nan
        self._groups[group] = rows = np.array([self._rows[key] for key in keys], np.intp)
        for oldest in list(self._groups)[:-MOST_GROUPS]:
            del self._groups[oldest]
        self._load([keys[at] for at in self._lacking(rows)])
        if len(new) > _FEW:
            self._cache.keep(new)
        return [at for at in self._lacking(rows) if keys[at] not in self.pending]

    def embed(self, lines: bytes, *, awaited: bool) -> None:
        entries = lines.splitlines()  # parsed one batch at a time, since all of them would take several times the room
        self.pending.update(json.loads(line)[0] for line in entries)
        thread = threading.Thread(target=self._embed_all, args=[entries, awaited], daemon=True)
        thread.start()
        thread.join(_FEW_SECONDS if len(entries) <= _FEW else 0)

    def compare(self, text: str, groups: Sequence[int], limit: int) -> Comparison:
        message = self._encode(text)
        cosines = self._stretched(np.concatenate([block @ message for block in self._filled()]))
        scores = []
        for group in groups:
            own = cosines[self._groups[group]]
            best = np.argpartition(-own, min(limit, len(own) - 1))[:limit]
            scores.append(GroupScores(own.tobytes(), best.tolist()))
        if self._need is None:  # meaning ranks already, but words decide what to suggest
            return Comparison(scores, 0, False)
        return Comparison(scores, self._need(text, message), self._encode.reads(text))

    def alike(self, group: int, least: float) -> list[tuple[int, int, float]]:
        vectors, pairs = np.array([self._vector(row) for row in self._groups[group]]), []
        for start in range(0, len(vectors), 256):
            cosines = np.triu(self._stretched(vectors[start : start + 256] @ vectors[start:].T), 1)
            for one, other in np.argwhere(cosines >= least).tolist():
                pairs.append((start + one, start + other, float(cosines[one, other])))
        return pairs

    def _stretched(self, cosines: Vector) -> Vector:
        return (cosines - self._baseline) / (1 - self._baseline)

    def _filled(self) -> Iterator[Vector]:
        return (block[: len(self._rows) - at * _BLOCK] for at, block in enumerate(self._blocks))

    def _vector(self, row: int) -> Vector:
        vector: Vector = self._blocks[row // _BLOCK][row % _BLOCK]
        return vector

    def _lacking(self, rows: NDArray[np.intp]) -> list[int]:
        firsts = np.concatenate([block[:, 0] for block in self._filled()])
        lacking: list[int] = np.flatnonzero(np.isnan(firsts[rows])).tolist()
        return lacking

    def _load(self, keys: Sequence[str]) -> set[str]:
        found = set()
        for key, stored in self._cache.read(keys):
            if (vector := self._decoded(stored, 1)) is not None:
                self._vector(self._rows[key])[:] = vector
                found.add(key)
        return found

    def _decoded(self, stored: bytes, count: int) -> Vector | None:
        """None if it is damaged, which nearly always changes a vector's length."""
        if not isinstance(stored, bytes) or len(stored) != 2 * self._size * count:
            return None
        vectors = np.frombuffer(stored, np.float16).astype(np.float32)
        return vectors if abs(vectors @ vectors - count) < 0.002 * count else None

    def _embed_examples(self, texts: Sequence[str]) -> Vector:
        key = hashlib.sha256("\n".join(texts).encode()).hexdigest()
        vectors = self._decoded(dict(self._cache.read([key])).get(key, b""), len(texts))
        if vectors is None:
            vectors = np.array([self._encode(text) for text in texts], np.float16)
            self._cache.write({key: vectors.tobytes()})
        return vectors.astype(np.float32).reshape(len(texts), -1)

    def _embed_all(self, lines: list[bytes], awaited: bool) -> None:
        many = len(lines) > _FEW
        if many and not awaited and sys.platform == "linux":  # elsewhere a thread has no priority of its own
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)
        for start in range(0, len(lines), _BATCH):
            entries = [IndexEntry(*json.loads(line)) for line in lines[start : start + _BATCH]]
            try:
                texts = {each.key: gist(each, body) for each in entries if (body := read_body(each)) is not None}
                with contextlib.ExitStack() as stack:
                    # Processes that embed the same skills take turns, and each takes over what the other has made.
                    with contextlib.suppress(OSError):
                        stack.enter_context(locked(f"{self._cache.path}.lock") if many else contextlib.nullcontext())
                    found = self._load(list(texts))
                    self._cache.write({key: self._make(key, *each) for key, each in texts.items() if key not in found})
            finally:
                self.pending.difference_update(entry.key for entry in entries)

    def _make(self, key: str, head: str, use: str) -> bytes:
        vector = unit((1 - _BODY_SHARE) * self._encode(head) + _BODY_SHARE * self._encode(use))
        # Rounded as it is stored, so that a score is the same before and after a restart.
        self._vector(self._rows[key])[:] = stored = vector.astype(np.float16)
        return stored.tobytes()
