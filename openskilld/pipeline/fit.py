"""Fits skills to a character budget, giving way in four steps that are each found by binary search."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from openskilld.pipeline.format import Format
from openskilld.pipeline.layout import NAME_ONLY, SHORTEST_CAP, Candidate, Choice, Layout, shown_description


class Fitted(Struct, frozen=True):
    text: str
    choice: Choice
    full: list[str]
    shortened: list[str]
    named: list[str]
    costs: dict[str, int]  # the length of each listed skill's entry


def fit(
    candidates: Sequence[Candidate], format: Format, budget: int, pinned: int = 0, relevant: int = 0, favoured: int = 0
) -> Fitted:
    """
    `candidates` come most important first; the `pinned` and then the `relevant` stay whole if they can.
    So do the `favoured`, in place of the relevant, but within a share of the budget.
    """
    layout, pinned = Layout(candidates, format), min(pinned, len(candidates))
    choice = _choose(layout, budget, pinned, relevant or _kept_whole(layout, budget, pinned, favoured))
    block = Fitted(layout.render(choice) if choice.listed else "", choice, [], [], [], {})
    listed = layout.between(0, choice.listed)
    names = [candidate.name for candidate in listed]
    for part in layout.parts(choice):
        block.costs.update(zip(map(names.__getitem__, part.indexes), map(len, part.entries), strict=True))
    for index, candidate in enumerate(listed):
        shown = shown_description(candidate, choice.cap_at(index))
        kind = block.full if shown == candidate.description else block.shortened if shown else block.named
        kind.append(candidate.name)
    return block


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


def _kept_whole(layout: Layout, budget: int, pinned: int, favoured: int) -> int:
    """As many as leave each of the favoured a description in two thirds of the budget, or else as fill a quarter."""
    end, share = pinned + favoured, budget * 2 // 3
    if not favoured:
        return 0
    whole = largest(pinned, end, lambda count: layout.length(Choice(count, count, count)) <= budget // 4)
    if layout.reach(0, SHORTEST_CAP, share) >= end:
        whole = largest(whole, end, lambda count: layout.length(Choice(end, end, count)) <= share)
    return whole - pinned


def _choose(layout: Layout, budget: int, pinned: int, relevant: int) -> Choice:
    total = len(layout.candidates)

    def fits(choice: Choice) -> bool:
        return layout.length(choice) <= budget

    def names_fit(choice: Choice) -> bool:
        return fits(choice) and layout.cost_of_names(choice) <= budget // 3

    # With thousands of skills the first three steps cannot work, and trying them would mean rendering them all.
    might_hold_all = layout.reach(layout.reach(0, SHORTEST_CAP, budget), NAME_ONLY, budget // 3) == total
    if might_hold_all:
        for grouped in (False, True):
            if fits(everything := Choice(total, total, total, grouped=grouped)):
                return everything
    # One pinned skill's whole description never costs another pinned skill its place.
    kept = largest(0, pinned, lambda count: fits(Choice(count, count, 0)))
    whole = largest(
        0, min(pinned + relevant, total), lambda count: fits(Choice(max(kept, count), max(kept, count), count))
    )
    kept = max(kept, whole)
    if might_hold_all and fits(capped := Choice(total, total, whole)):
        longest = min(budget, max(len(candidate.description) for candidate in layout.between(0, total)))
        return replace(capped, cap=largest(SHORTEST_CAP, longest, lambda cap: fits(replace(capped, cap=cap))))
    if might_hold_all and fits(Choice(total, kept, whole)):
        choice = Choice(total, largest(kept, total, lambda count: fits(Choice(total, count, whole))), whole)
        if names_fit(choice):
            return choice

    # Descriptions take their two thirds first. Then names and descriptions use up what the other leaves.
    share = budget - max(0, budget - layout.length(Choice(0, 0, 0))) // 3
    listed = described = largest(kept, total, lambda count: layout.length(Choice(count, count, whole)) <= share)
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
    if described > whole and budget - layout.length(choice) > 2 * (described - whole):
        return replace(choice, cap=largest(SHORTEST_CAP, budget, lambda cap: fits(replace(choice, cap=cap))))
    return choice
