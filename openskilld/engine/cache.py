"""Caches for what a feature derives from a catalog. Each function has its own, and each value its own lock."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from msgspec import Struct, field

from openskilld.base.stamps import Disk

if TYPE_CHECKING:
    from openskilld.engine.catalog import Catalog

P = ParamSpec("P")
T = TypeVar("T")

_MOST_KEPT = 16  # values of one function for one catalog


class Derived(Struct):
    lock: threading.Lock = field(default_factory=threading.Lock)
    disk: Disk | None = None  # what `value` was read through; None until there is one
    value: Any = None


def per_catalog_and_disk(make: Callable[Concatenate[Catalog, Disk, P], T]) -> Callable[Concatenate[Catalog, P], T]:
    """Keeps each result while the catalog is current and nothing that `make` read through its `Disk` has changed."""

    @functools.wraps(make)
    def cached(catalog: Catalog, /, *args: P.args, **kwargs: P.kwargs) -> T:
        kept, key = catalog.derived.setdefault(make, {}), (args, *kwargs.items())
        if key not in kept:
            for oldest in list(kept)[: 1 - _MOST_KEPT]:
                kept.pop(oldest, None)
        derived = kept.get(key) or kept.setdefault(key, Derived())
        with derived.lock:
            if derived.disk is None or derived.disk.changed():
                disk = Disk()
                derived.value, derived.disk = make(catalog, disk, *args, **kwargs), disk
            value: T = derived.value
        return value

    return cached


def per_catalog(make: Callable[Concatenate[Catalog, P], T]) -> Callable[Concatenate[Catalog, P], T]:
    """For what follows from the catalog and the arguments alone."""

    @functools.wraps(make)
    def without_disk(catalog: Catalog, disk: Disk, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return make(catalog, *args, **kwargs)

    return per_catalog_and_disk(without_disk)
