"""Renders one choice of what to list. The search tries dozens, so each entry is written only once."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from openskilld.pipeline.format import Format
from openskilld.pipeline.shorten import shorten

_SEARCH_AGAIN = "Search at each new step that no skill here fits, in a few words; if it misses, try other words."
SHORTEST_CAP = 80
NAME_ONLY = 0  # as a cap; None is a whole description
_STRIDE = 32  # candidates that are looked at together


class Candidate(Struct, frozen=True, cache_hash=True, gc=False):
    name: str
    description: str
    path: str
    note: str = ""  # always shown, so a skill that has one is never listed by name only


class Choice(Struct, frozen=True):
    """The first `listed` candidates appear, the first `described` with a description, the first `whole` uncut."""

    listed: int
    described: int
    whole: int
    cap: int = SHORTEST_CAP
    grouped: bool = True

    def cap_at(self, index: int) -> int | None:
        return None if index < self.whole else self.cap if index < self.described else NAME_ONLY


class Part(NamedTuple):
    """A group, or with no pattern one entry that keeps its path."""

    pattern: str
    indexes: list[int]
    entries: list[str]


class Layout:
    def __init__(self, candidates: Sequence[Candidate], format: Format) -> None:
        self.candidates = candidates
        self._format = format
        self._lengths: dict[tuple[Choice, int | None], int] = {}
        self._pathless: dict[int | None, list[str]] = {}
        self._members: dict[str | int, list[int]] = {}  # by pattern, or by index where the path does not follow
        self._sorted = 0
        self._reached: list[Candidate] = []

    def between(self, start: int, stop: int) -> list[Candidate]:
        """Asks for each candidate once, and only when the budget has come near it."""
        if stop > len(self._reached):
            self._reached += self.candidates[len(self._reached) : stop + _STRIDE]
        return self._reached[start:stop]

    def length(self, choice: Choice, omitted: int | None = None) -> int:
        if (choice, omitted) not in self._lengths:
            self._lengths[choice, omitted] = len(self.render(choice, omitted))
        return self._lengths[choice, omitted]

    def cost_of_names(self, choice: Choice) -> int:
        # Both sides get the same notice, so that it does not count as a cost of the names.
        omitted = len(self.candidates) - choice.listed
        return self.length(choice) - self.length(replace(choice, listed=choice.described), omitted)

    def render(self, choice: Choice, omitted: int | None = None) -> str:
        omitted = len(self.candidates) - choice.listed if omitted is None else omitted
        group = self._format.group
        parts = [group(p.pattern, p.entries) if group and p.pattern else p.entries[0] for p in self.parts(choice)]
        return self._format.block(parts, _omission_notice(omitted, self._format) if omitted else "")

    def parts(self, choice: Choice) -> list[Part]:
        if not (choice.grouped and self._format.group):
            return [self._alone(index, choice) for index in range(choice.listed)]
        for index, candidate in enumerate(self.between(self._sorted, choice.listed), self._sorted):
            self._members.setdefault(_pattern(candidate) or index, []).append(index)
        self._sorted = max(self._sorted, choice.listed)
        entries = self._entries(0, choice.whole, None)
        entries += self._entries(choice.whole, choice.described, choice.cap)
        entries += self._entries(choice.described, choice.listed, NAME_ONLY)
        parts = []
        for pattern, members in self._members.items():
            if len(indexes := members[: bisect_left(members, choice.listed)]) > 1:
                run = entries[indexes[0] : indexes[-1] + 1] if indexes[-1] - indexes[0] < len(indexes) else None
                parts.append(Part(str(pattern), indexes, run or list(map(entries.__getitem__, indexes))))
            elif indexes:
                parts.append(self._alone(indexes[0], choice))
        return parts

    def reach(self, start: int, cap: int, room: int) -> int:
        """An index that entries from `start` on cannot pass within `room`, even without their paths."""
        while start < len(self.candidates) and room >= 0:
            taken = list(accumulate(map(len, self._entries(start, min(start + _STRIDE, len(self.candidates)), cap))))
            start += min(bisect_right(taken, room) + 1, len(taken))
            room -= taken[-1]
        return start

    def _alone(self, index: int, choice: Choice) -> Part:
        [candidate] = self.between(index, index + 1)
        return Part("", [index], [_entry(self._format.entry, candidate, choice.cap_at(index), True)])

    def _entries(self, start: int, stop: int, cap: int | None) -> list[str]:
        known = self._pathless.setdefault(cap, [])
        known += [""] * (stop - len(known))
        if not all(entries := known[start:stop]):
            write, pairs = self._format.entry, zip(entries, self.between(start, stop), strict=True)
            known[start:stop] = entries = [entry or _entry(write, each, cap, False) for entry, each in pairs]
        return entries


# From one edit or query to the next, most entries stay the same.
@lru_cache(maxsize=4096)
def _entry(write: Callable[[str, str, str], str], candidate: Candidate, cap: int | None, with_path: bool) -> str:
    description = f"{shown_description(candidate, cap)} {candidate.note}".rstrip()
    return write(candidate.name, description, candidate.path if with_path else "")


@lru_cache(maxsize=1024)
def shown_description(candidate: Candidate, cap: int | None) -> str:
    if cap is None:
        return candidate.description
    return shorten(candidate.description, cap or SHORTEST_CAP) if cap or candidate.note else ""


@lru_cache(maxsize=2048)
def _pattern(candidate: Candidate) -> str:
    """The candidate's path with `{name}` in place of its name, or nothing if the path does not follow."""
    for ending in ("/SKILL.md", ".md"):
        folder = candidate.path.removesuffix(f"/{candidate.name}{ending}")
        if folder != candidate.path and "{name}" not in folder:
            return f"{folder}/{{name}}{ending}"
    return ""


def _omission_notice(count: int, format: Format) -> str:
    skills = "1 more skill is" if count == 1 else f"{count} more skills are"
    return f"{skills} not listed. {_SEARCH_AGAIN} To find one, {format.search_hint}"
