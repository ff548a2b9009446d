"""Fits skills to a character budget, giving way in four steps that are each found by binary search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from openskilld.pipeline.format import Format
from openskilld.pipeline.shorten import shorten

SHORTEST_CAP = 80


class Candidate(NamedTuple):
    name: str
    description: str
    path: str
    note: str = ""  # always shown, so a skill that has one is never listed by name only


@dataclass(frozen=True, slots=True)
class Choice:
    """The first `listed` candidates appear, the first `described` with a description, the first `whole` uncut."""

    listed: int
    described: int
    whole: int
    cap: int = SHORTEST_CAP
    grouped: bool = True


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    choice: Choice
    full: list[str]
    shortened: list[str]
    named: list[str]
    costs: dict[str, int]  # the length of each listed skill's entry


def fit(candidates: Sequence[Candidate], format: Format, budget: int, keep_whole: int = 0) -> Block:
    """`candidates` come most important first; the first `keep_whole` keep their description while it fits."""
    layout = Layout(candidates, format)
    return layout.block(_choose(layout, budget, keep_whole))


def largest(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """A number in `low..high` that holds while the next does not. `low` is taken to hold."""
    # Doubling first keeps the cost in step with the answer, however many skills there are.
    step = 1
    while low + step <= high and holds(low + step):
        low, step = low + step, step * 4
    high = min(high, low + step - 1)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if holds(middle) else (low, middle - 1)
    return low


def _choose(layout: "Layout", budget: int, keep_whole: int) -> Choice:
    total = len(layout.candidates)

    def fits(choice: Choice) -> bool:
        return len(layout.render(choice)) <= budget

    def names_fit(choice: Choice) -> bool:
        return fits(choice) and layout.cost_of_names(choice) <= budget // 3

    might_hold_all = layout.names_might_fit(budget)
    if might_hold_all:
        for grouped in (False, True):
            if fits(everything := Choice(total, total, total, grouped=grouped)):
                return everything
    whole = largest(0, min(keep_whole, total), lambda count: fits(Choice(count, count, count)))
    if might_hold_all and fits(capped := Choice(total, total, whole)):
        longest = min(budget, max(len(candidate.description) for candidate in layout.candidates))
        return replace(capped, cap=largest(SHORTEST_CAP, longest, lambda cap: fits(replace(capped, cap=cap))))
    if might_hold_all and fits(Choice(total, whole, whole)):
        choice = Choice(total, largest(whole, total, lambda count: fits(Choice(total, count, whole))), whole)
        if names_fit(choice):
            return choice

    # Descriptions take their two thirds first. Then names and descriptions use up what the other leaves.
    share = budget - max(0, budget - len(layout.render(Choice(0, 0, 0)))) // 3
    listed = described = largest(whole, total, lambda count: len(layout.render(Choice(count, count, whole))) <= share)
    described = listed = described or int(total > 0 and fits(Choice(1, 1, 0)))
    while True:
        before = (listed, described)
        listed = largest(listed, total, lambda count: names_fit(Choice(count, described, whole)))  # noqa: B023
        described = largest(described, total, lambda count: fits(Choice(max(listed, count), count, whole)))  # noqa: B023
        listed = max(listed, described)
        if (listed, described) == before:
            break
    choice = Choice(listed, described, whole)
    # With only a few entries, the room that no further one can use is still worth a longer description.
    if described > whole and budget - len(layout.render(choice)) > 2 * (described - whole):
        return replace(choice, cap=largest(SHORTEST_CAP, budget, lambda cap: fits(replace(choice, cap=cap))))
    return choice


class Layout:
    """Renders choices. Each entry is written once, however many choices the search tries."""

    def __init__(self, candidates: Sequence[Candidate], format: Format) -> None:
        self.candidates = candidates
        self._format = format
        self._patterns: list[str] = []
        self._entries: dict[int | None, dict[int, str]] = {}
        self._entries_with_path: dict[tuple[int, int | None], str] = {}

    def names_might_fit(self, budget: int) -> bool:
        return len(self.candidates) <= budget and (
            largest(0, len(self.candidates), lambda count: self._name_length(count) <= budget) == len(self.candidates)
        )

    def render(self, choice: Choice, omitted: int | None = None) -> str:
        omitted = len(self.candidates) - choice.listed if omitted is None else omitted
        notice = _omission_notice(omitted) if omitted else ""
        parts = [
            self._format.group(pattern, entries) if pattern and self._format.group else entries[0]
            for pattern, _, entries in self._parts(choice)
        ]
        return self._format.block(parts, notice)

    def _parts(self, choice: Choice) -> list[tuple[str, list[int], list[str]]]:
        """Each group's pattern, members and entries. An entry that keeps its path stands alone, with no pattern."""
        members: dict[str | int, list[int]] = {}
        if choice.grouped and self._format.group:
            self._patterns += [_pattern(self.candidates[i]) for i in range(len(self._patterns), choice.listed)]
            for index, pattern in enumerate(self._patterns[: choice.listed]):
                members.setdefault(pattern or index, []).append(index)
            bare = self._bare(0, choice.whole, None)
            bare += self._bare(choice.whole, choice.described, choice.cap)
            bare += self._bare(choice.described, choice.listed, 0)
        else:
            members = {index: [index] for index in range(choice.listed)}
        return [
            (str(pattern), indexes, [bare[index] for index in indexes])
            if len(indexes) > 1
            else ("", indexes, [self._with_path(indexes[0], _cap_at(choice, indexes[0]))])
            for pattern, indexes in members.items()
        ]

    def cost_of_names(self, choice: Choice) -> int:
        omitted = len(self.candidates) - choice.listed
        return len(self.render(choice)) - len(self.render(replace(choice, listed=choice.described), omitted))

    def block(self, choice: Choice) -> Block:
        costs = {
            self.candidates[index].name: len(entry)
            for _, indexes, entries in self._parts(choice)
            for index, entry in zip(indexes, entries, strict=True)
        }
        block = Block(self.render(choice) if choice.listed else "", choice, [], [], [], costs)
        for index in range(choice.listed):
            candidate = self.candidates[index]
            shown = _description(candidate, _cap_at(choice, index))
            (block.full if shown == candidate.description else block.shortened if shown else block.named).append(
                candidate.name
            )
        return block

    def _name_length(self, count: int) -> int:
        return sum([len(self.candidates[index].name) for index in range(count)])

    def _bare(self, start: int, stop: int, cap: int | None) -> list[str]:
        entries = self._entries.setdefault(cap, {})
        return [entries.get(i) or entries.setdefault(i, self._entry(i, cap, "")) for i in range(start, stop)]

    def _with_path(self, index: int, cap: int | None) -> str:
        if (index, cap) not in self._entries_with_path:
            self._entries_with_path[index, cap] = self._entry(index, cap, self.candidates[index].path)
        return self._entries_with_path[index, cap]

    def _entry(self, index: int, cap: int | None, path: str) -> str:
        candidate = self.candidates[index]
        description = _description(candidate, cap)
        return self._format.entry(candidate.name, f"{description} {candidate.note}".rstrip(), path)


def _cap_at(choice: Choice, index: int) -> int | None:
    """None for a whole description and 0 for a name only."""
    return None if index < choice.whole else choice.cap if index < choice.described else 0


def _description(candidate: Candidate, cap: int | None) -> str:
    if cap is None:
        return candidate.description
    return shorten(candidate.description, cap or SHORTEST_CAP) if cap or candidate.note else ""


def _pattern(candidate: Candidate) -> str:
    """The candidate's path with `{name}` in place of its name, or nothing if the path does not follow."""
    for ending in ("/SKILL.md", ".md"):
        folder = candidate.path.removesuffix(f"/{candidate.name}{ending}")
        if folder != candidate.path and "{name}" not in folder:
            return f"{folder}/{{name}}{ending}"
    return ""


def _omission_notice(count: int) -> str:
    skills = "1 more skill is" if count == 1 else f"{count} more skills are"
    return f'{skills} not listed. To find one, run: openskilld search "WORDS"'
