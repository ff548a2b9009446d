"""The shards in the cache folder: finds those that hold a caller's skills, writes what they lack, drops old ones."""

import contextlib
import fcntl
import os
import shutil
import threading
import time
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Iterator

from openskilld.features.search.builder import Builder
from openskilld.features.search.shard import (
    DRAFT,
    LARGEST,
    Shard,
    in_memory,
    open_shard,
    read_manifest,
    shard_name,
    size_of,
)
from openskilld.features.search.source import IndexEntry

_MOST_SHARDS = 4  # for one scope of one caller
_MOST_UNWANTED = 0.25  # of a shard's skills; beyond that, a new shard is worth its cost
_KEPT_OF_A_SIZE = 16
_KEPT_SECONDS = 30 * 24 * 3600
_DRAFT_SECONDS = 3600
_LOCKS = 64

Use = tuple[Shard, set[str]]  # a shard and the keys that it is to answer for
_Entries = Callable[[set[str]], list[IndexEntry]]


class ShardCache:
    def __init__(self, cache: str, builder: Builder) -> None:
        self._folder = os.path.join(cache, "search")
        self._builder = builder
        # A shard stays open for as long as some caller's corpus uses it.
        self._open: weakref.WeakValueDictionary[str, Shard] = weakref.WeakValueDictionary()

    def find(self, keys: set[str]) -> tuple[list[Use], set[str]]:
        """Shards that hold some of `keys`, largest first and each key once, and the keys that are left."""
        uses: list[Use] = []
        lacking = set(keys)
        names = {*self._names(), *self._open.copy()}
        for size, name in sorted(((size_of(name), name) for name in names), reverse=True):
            if 0 < (least := size * (1 - _MOST_UNWANTED)) <= len(lacking) and (use := self._use(name, lacking, least)):
                uses.append(use)
                lacking -= use[1]
        return uses, lacking

    def cover(self, scope: str, keys: set[str], entries: _Entries, *, wait: bool) -> tuple[list[Use], set[str]]:
        """
        Like `find`, after making a shard of what was left, but for files that changed before they could be read.
        `scope` names the skills' owner: builds for one scope take turns instead of doing the same work. Without `wait`,
        nothing is made while another build has its turn.
        """
        # The cache only saves time: if it cannot be written, the same shard is made in memory.
        try:
            with self._turn(scope, wait=wait) as lock:
                if lacking := _with_small_shards(*self.find(keys)):
                    self._builder.write_shards(self._folder, entries(lacking), lock)
            self._prune()
        except BlockingIOError:
            return self.find(keys)
        except OSError, ValueError:
            pass
        uses, lacking = self.find(keys)
        if not lacking:
            return uses, lacking
        made = list(in_memory(entries(_with_small_shards(uses, lacking))))
        self._open.update({shard_name(len(shard.keys), os.urandom(8).hex()): shard for shard in made})
        return self.find(keys)

    def begin(self, scope: str, keys: set[str], entries: _Entries) -> bool:
        """Leaves a process making what `cover` would, unless one is at it. False if the cache cannot be written."""
        try:
            with self._turn(scope, wait=False) as lock:
                self._prune()
                if lacking := _with_small_shards(*self.find(keys)):
                    child = self._builder.start(self._folder, entries(lacking), lock)
                    threading.Thread(target=child.wait, daemon=True).start()
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return True

    @contextlib.contextmanager
    def _turn(self, scope: str, *, wait: bool) -> Iterator[int]:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        with open(os.path.join(self._folder, f".lock-{_lock_number(scope)}"), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield lock.fileno()

    def _use(self, name: str, lacking: set[str], least: float) -> Use | None:
        folder = os.path.join(self._folder, name)
        shard = self._open.get(name)
        if shard and not shard.intact():
            shard = None
        try:
            held = lacking.intersection(shard.keys if shard else read_manifest(folder)[0])
            if len(held) < least:
                return None
            shard = self._open[name] = shard or open_shard(folder)
        except OSError, ValueError:
            _remove(folder)
            return None
        with contextlib.suppress(OSError):
            os.utime(folder)
        return shard, held

    def _names(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except OSError:
            return []

    def _prune(self) -> None:
        """Shards compete only with those of about their size, so that many edits never push out a whole library."""
        ages = []
        for name in self._names():
            with contextlib.suppress(FileNotFoundError):
                ages.append((time.time() - os.stat(os.path.join(self._folder, name)).st_mtime, name))
        seen: Counter[int] = Counter()
        for age, name in sorted(ages):
            if name.startswith(DRAFT):
                surplus = age > _DRAFT_SECONDS
            elif name.startswith("."):
                surplus = False
            else:
                seen[size := (size_of(name).bit_length() + 1) // 2] += 1
                surplus = age > _KEPT_SECONDS or seen[size] > _KEPT_OF_A_SIZE
            if surplus:
                _remove(os.path.join(self._folder, name))


def _with_small_shards(uses: list[Use], lacking: set[str]) -> set[str]:
    """What a new shard is to hold. It takes in the small ones that edits have left, once there are too many."""
    uses, lacking = [use for use in uses if len(use[0].keys) < LARGEST], set(lacking)
    if lacking and len(uses) >= _MOST_SHARDS:
        while len(uses) >= _MOST_SHARDS or (uses and len(uses[-1][1]) <= len(lacking)):
            lacking |= uses.pop()[1]
    return lacking


def _lock_number(scope: str) -> int:
    """Lock files are never deleted, so workspaces share a fixed number. The user's own skills have their own."""
    return zlib.crc32(os.fsencode(scope)) % _LOCKS + 1 if scope else 0


def _remove(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
