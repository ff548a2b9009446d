"""Puts ready skills in order of importance and fits them, with paths as the caller sees them."""

from bisect import bisect_left, insort
from collections.abc import Collection, Container, Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, repeat
from operator import attrgetter
from typing import NamedTuple, overload

from openskilld.base.places import within
from openskilld.discovery.root import SOURCES
from openskilld.hooks.leash import supervised
from openskilld.hooks.registry import Leashed
from openskilld.pipeline.fit import Fitted, fit
from openskilld.pipeline.format import Format
from openskilld.pipeline.layout import Candidate
from openskilld.pipeline.sharing import in_turns, is_crowded
from openskilld.pipeline.verdict import Verdict

MOST_RELEVANT = 10  # with a query, this many keep their whole description


class CallerPaths(NamedTuple):
    home: str
    path_map: tuple[tuple[str, str], ...]

    def mapped(self, path: str) -> str:
        """Where the caller finds `path`, for instance inside a container. The longest match wins."""
        if matches := [pair for pair in self.path_map if within(path, pair[0])]:
            old, new = max(matches, key=lambda pair: len(pair[0]))
            return new + path[len(old.rstrip("/")) :]
        return path

    def shown(self, path: str) -> str:
        path = self.mapped(path) if self.path_map else path
        return f"~{path[len(self.home) :]}" if self.home != "/" and within(path, self.home) else path


def by_importance(winners: Iterable[Verdict]) -> list[Verdict]:
    """The skills that the model may use: pinned first, then by source priority, then by name."""
    pinned: dict[str, list[Verdict]] = {source: [] for source in reversed(SOURCES)}
    others: dict[str, list[Verdict]] = {source: [] for source in reversed(SOURCES)}
    for verdict in sorted(winners, key=attrgetter("name")):
        if verdict.listed:
            (pinned if verdict.pinned else others)[verdict.root.source].append(verdict)
    return [verdict for tiers in (pinned, others) for tier in tiers.values() for verdict in tier]


def reordered(ordered: list[Verdict], gone: Collection[Verdict], come: Collection[Verdict]) -> list[Verdict]:
    """What `by_importance` would give after these changes. A few of them take no pass over all the skills."""
    if len(gone) + len(come) > len(ordered) // 20:
        return by_importance([*filterfalse(set(gone).__contains__, ordered), *come])
    ordered = ordered.copy()
    for verdict in gone:
        if verdict.listed:
            del ordered[bisect_left(ordered, _rank(verdict), key=_rank)]
    for verdict in by_importance(come):
        insort(ordered, verdict, key=_rank)
    return ordered


def _rank(verdict: Verdict) -> tuple[bool, int, str]:
    return not verdict.pinned, -SOURCES.index(verdict.root.source), verdict.name


def build_block(
    ordered: Sequence[Verdict],
    format: Format,
    budget: int,
    paths: CallerPaths,
    relevant: Sequence[Verdict] = (),
    favoured: Container[str] = (),
) -> tuple[Fitted, list[str]]:
    """
    The block and the names left out. `relevant` is some of `ordered`, best match first.
    Without it, the `favoured`, which follow the pinned in `ordered`, keep their whole description first.
    """
    pinned = next((index for index, verdict in enumerate(ordered) if not verdict.pinned), len(ordered))
    most_relevant = sum(not verdict.pinned for verdict in relevant[:MOST_RELEVANT])
    if relevant:
        first = [verdict for verdict in relevant if verdict.pinned] + list(ordered[:pinned])
        ordered = list(dict.fromkeys((*first, *relevant, *ordered)))
    most_favoured = bisect_left(ordered, True, pinned, key=lambda verdict: verdict.name not in favoured) - pinned

    def work() -> tuple[Fitted, Sequence[Verdict]]:
        shares = (most_relevant, 0) if relevant else (0, most_favoured)
        block = fit(_Candidates(ordered, paths), format, budget, pinned, *shares)
        if not is_crowded(block, ordered, budget):
            return block, ordered
        # The first few stay first and whole, unless it is their length that crowds.
        front = ordered[pinned : pinned + sum(shares)]
        if sum(len(each.description) for each in front if not each.root.trusted) > budget // 8:
            front, shares = [], (0, 0)
        shared = [*ordered[:pinned], *front, *in_turns(ordered[pinned + len(front) :], format, budget)]
        return fit(_Candidates(shared, paths), format, budget, pinned, *shares), shared

    block, final = supervised(work) if isinstance(format.entry, Leashed) else work()
    return block, list(map(attrgetter("name"), final[block.choice.listed :]))


class _Candidates(Sequence[Candidate]):
    """Made on demand, because a budget reaches only the first few hundred of any number of skills."""

    def __init__(self, verdicts: Sequence[Verdict], paths: CallerPaths) -> None:
        self._verdicts = verdicts
        self._paths = paths

    def __len__(self) -> int:
        return len(self._verdicts)

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> list[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | list[Candidate]:
        if not isinstance(index, slice):
            return self[index : index + 1 or None][0]
        return list(map(_candidate, self._verdicts[index], repeat(self._paths)))


# The same object from one edit, query or workspace to the next, so that its entries are found at once.
@lru_cache(maxsize=2048)
def _candidate(verdict: Verdict, paths: CallerPaths) -> Candidate:
    return Candidate(verdict.name, verdict.description, paths.shown(verdict.file.path), verdict.exec_note)
