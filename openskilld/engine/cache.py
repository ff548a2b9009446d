"""
Caches for what a feature derives from a catalog. Each function has its own, and each value its own lock. Together they
are bounded in bytes: past the limit, the values used longest ago are dropped, and made again when they are next needed.
"""

import functools
import gc
import itertools
import sys
import threading
import weakref
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Concatenate

from msgspec import Struct, field

from openskilld.base.stamps import Disk

if TYPE_CHECKING:
    from openskilld.engine.catalog import Catalog
    from openskilld.pipeline.verdict import Verdict


MAX_BYTES = 24 * 2**20
BYTES_A_SKILL = 8000  # on top of that: enough for fifty workspaces that each have a block and a hook of their own
_MOST_KEPT = 256  # values of one function in one memo, which may serve that many workspaces
_SAMPLE = 12  # items that stand for a large collection
_RECENT = 32  # the values that the requests under way are made of


class Memo(Struct, eq=False, weakref=True):
    """The values that hang on one catalog, by function and arguments."""

    values: dict[object, dict[Hashable, _Derived]] = {}
    # What `amendable` may start from: each value, with the verdicts that it was made from where those were others.
    amendable: dict[Hashable, tuple[Any, dict[str, Verdict | None]]] = {}


class _Derived(Struct, eq=False, weakref=True):
    memo: weakref.ref[Memo]
    make: object
    key: Hashable
    lock: threading.Lock = field(default_factory=threading.Lock)
    disk: Disk | None = None  # what `value` was read through; None until there is one
    value: Any = None
    size: int = 0
    used: int = 0


class _Allowance:
    """Values die with their catalogs unannounced, so `_spent` is an upper bound until they are counted again."""

    def __init__(self) -> None:
        self.clock = itertools.count()
        self._lock = threading.Lock()
        self._values: weakref.WeakSet[_Derived] = weakref.WeakSet()
        self._newest: list[weakref.ref[_Derived]] = []
        self._spent = 0

    def charge(self, new: _Derived, skills: int) -> None:
        with self._lock:
            self._values.add(new)
            self._measure(new)
            # Some grow at their first use, as a reply does when it is encoded.
            self._newest.append(weakref.ref(new))
            if len(self._newest) > _RECENT and (older := self._newest.pop(0)()):
                self._measure(older)
            if self._spent > (limit := MAX_BYTES + BYTES_A_SKILL * skills):
                self._trim(limit * 7 // 8, new)

    def _measure(self, derived: _Derived) -> None:
        size = max(derived.size, owned_bytes(derived.value) + owned_bytes(derived.disk) + owned_bytes(derived.key))
        self._spent += size - derived.size
        derived.size = size

    def _trim(self, limit: int, spared: _Derived) -> None:
        values = sorted(self._values, key=attrgetter("used"))
        self._spent = sum(derived.size for derived in values)
        for derived in values:
            if self._spent > limit and derived is not spared:
                self._spent -= derived.size
                self._values.discard(derived)
                if memo := derived.memo():
                    memo.values[derived.make].pop(derived.key, None)


_allowance = _Allowance()
# What a part counts when it is looked at as below and only its owner refers to it. Pythons differ in this.
_UNSHARED = 1 + next(sys.getrefcount(part) for part in [object()])


def owned_bytes(value: object, depth: int = 8) -> int:
    """About what dropping `value` would free: itself, and the parts that nothing else refers to."""
    if not depth or isinstance(value, str | bytes):
        return sys.getsizeof(value)
    step, parts = _some_parts(value)
    return sys.getsizeof(value) + step * sum(
        owned_bytes(part, depth - 1) for part in parts if sys.getrefcount(part) <= _UNSHARED
    )


def _some_parts(value: object) -> tuple[int, list[object]]:
    """With how many parts each stands for. A large list or table is not gone through."""
    if isinstance(value, dict) and len(value) > _SAMPLE:
        ends = [
            *itertools.islice(value.items(), _SAMPLE // 2),
            *itertools.islice(reversed(value.items()), _SAMPLE // 2),
        ]
        return len(value) // _SAMPLE, [part for pair in ends for part in pair]
    parts = value if isinstance(value, list) else gc.get_referents(value)
    if isinstance(value, dict) and len(parts) == len(value):
        parts += value  # the collector passes over keys that are all text
    return (step := len(parts) // _SAMPLE | 1), parts[::step]


def _cached[**P, T](
    memo_of: Callable[[Catalog], Memo], make: Callable[Concatenate[Catalog, Disk, P], T]
) -> Callable[Concatenate[Catalog, P], T]:
    @functools.wraps(make)
    def cached(catalog: Catalog, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memo, key = memo_of(catalog), (args, *kwargs.items())
        kept = memo.values.setdefault(make, {})
        if (derived := kept.get(key)) is None:
            for oldest in list(kept)[: 1 - _MOST_KEPT]:
                kept.pop(oldest, None)
            derived = kept.setdefault(key, _Derived(weakref.ref(memo), make, key))
        derived.used = next(_allowance.clock)
        with derived.lock:
            if derived.disk is None or derived.disk.changed():
                derived.value, derived.disk, disk = None, None, Disk()  # or memory would hold both for a while
                derived.value, derived.disk = make(catalog, disk, *args, **kwargs), disk
                del disk  # or it would not count as the value's own
                _allowance.charge(derived, len(catalog.winners))
            value: T = derived.value
        return value

    return cached


def _without_disk[**P, T](make: Callable[Concatenate[Catalog, P], T]) -> Callable[Concatenate[Catalog, Disk, P], T]:
    @functools.wraps(make)
    def without_disk(catalog: Catalog, disk: Disk, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return make(catalog, *args, **kwargs)

    return without_disk


def per_catalog_and_disk[**P, T](
    make: Callable[Concatenate[Catalog, Disk, P], T],
) -> Callable[Concatenate[Catalog, P], T]:
    """Keeps each result while the catalog is current and nothing that `make` read through its `Disk` has changed."""
    return _cached(attrgetter("derived"), make)


def per_catalog[**P, T](make: Callable[Concatenate[Catalog, P], T]) -> Callable[Concatenate[Catalog, P], T]:
    """For what follows from the catalog and the arguments alone."""
    return per_catalog_and_disk(_without_disk(make))


def per_verdicts_and_disk[**P, T](
    make: Callable[Concatenate[Catalog, Disk, P], T],
) -> Callable[Concatenate[Catalog, P], T]:
    """
    One value for all callers who have the same verdicts, in whichever workspace. So `make` may use the catalog's
    verdicts, `settings`, `profile`, `paths` and `machine.places`, but not its `caller`, `roots` or `warnings`.
    """
    return _cached(attrgetter("shared"), make)


def per_verdicts[**P, T](make: Callable[Concatenate[Catalog, P], T]) -> Callable[Concatenate[Catalog, P], T]:
    """The same, for what reads no file."""
    return per_verdicts_and_disk(_without_disk(make))


def per_outline_and_disk[**P, T](
    make: Callable[Concatenate[Catalog, Disk, P], T],
) -> Callable[Concatenate[Catalog, P], T]:
    """
    Like `per_catalog_and_disk`, but the value outlasts an edit to a skill's description or body. So it may rest on
    names, paths, gates and states, but not on those words, and a `Verdict` in it may be out of date.
    """
    return _cached(attrgetter("outline"), make)


def per_outline[**P, T](make: Callable[Concatenate[Catalog, P], T]) -> Callable[Concatenate[Catalog, P], T]:
    """The same, for what reads no file."""
    return per_outline_and_disk(_without_disk(make))
