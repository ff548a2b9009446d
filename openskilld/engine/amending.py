"""
Values that are made from all of a catalog's winners, but kept up at the cost of the few that differ: from an earlier
catalog after a change, or from the user's skills for a workspace.
"""

import functools
from collections.abc import Callable, Collection, Mapping
from itertools import compress, filterfalse
from operator import is_not
from typing import TYPE_CHECKING, Concatenate

from openskilld.engine.cache import Memo, per_verdicts
from openskilld.pipeline.verdict import Verdict

if TYPE_CHECKING:
    from openskilld.engine.catalog import Catalog


Verdicts = Collection[Verdict]

FEW_CHANGES = 100  # past that, beginning again is about as quick


def amendable[**P, T](
    empty: T,
) -> Callable[[Callable[Concatenate[T, Verdicts, Verdicts, P], T]], Callable[Concatenate[Catalog, P], T]]:
    """
    Turns `amend(earlier, gone, come, ...)` into a function of a catalog, kept like `per_verdicts`. A winner that has
    changed is in both `gone` and `come`. `amend` must leave `earlier` as it is, and `empty` is the value for no skills.
    """

    def decorate(amend: Callable[Concatenate[T, Verdicts, Verdicts, P], T]) -> Callable[Concatenate[Catalog, P], T]:
        @per_verdicts
        @functools.wraps(amend)
        def value_of(catalog: Catalog, /, *args: P.args, **kwargs: P.kwargs) -> T:
            slot, winners = (amend, args, *kwargs.items()), catalog.winners
            if inherited := catalog.shared.amendable.get(slot):
                earlier, was = inherited
                gone, come = list(filter(None, was.values())), list(filter(None, map(winners.get, was)))
            elif catalog.is_common:
                earlier, gone, come = empty, [], list(winners.values())
            else:
                earlier, come = value_of(catalog.common, *args, **kwargs), list(catalog.own.values())
                gone = list(filter(None, map(catalog.common.winners.get, catalog.own)))
            value: T = amend(earlier, gone, come, *args, **kwargs) if gone or come else earlier
            if catalog.is_common or len(catalog.own) > FEW_CHANGES:
                catalog.shared.amendable[slot] = value, {}
            return value

        return value_of

    return decorate


def successor(earlier: Catalog | None, winners: Mapping[str, Verdict], changed: Collection[str] | None = None) -> Memo:
    """The `shared` memo for a catalog with these winners. `changed` spares it the search for those that differ."""
    memo = Memo()
    if earlier and (values := earlier.shared.amendable.copy()):
        changed = changed_names(earlier.winners, winners) if changed is None else changed
        was = {name: earlier.winners.get(name) for name in changed}
        for slot, (value, before) in values.items():
            if len(was) + len(before) <= FEW_CHANGES:
                memo.amendable[slot] = value, was | before
    return memo


def changed_names(before: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    """Those that are new, gone or stand for another object."""
    changed = list(compress(now, map(is_not, now.values(), map(before.get, now), strict=True)))
    kept = len(now) - sum(name not in before for name in changed)
    return changed + list(filterfalse(now.__contains__, before)) if kept < len(before) else changed


def amended_table[T](earlier: dict[str, T], gone: Verdicts, come: dict[str, T]) -> dict[str, T]:
    """For a table by name. It is the same object if nothing in it has changed."""
    lost = [verdict.name for verdict in gone if verdict.name in earlier and verdict.name not in come]
    if not (lost or come):
        return earlier
    table = earlier | come if earlier else come
    for name in lost:
        del table[name]
    return table
