"""Keeps an untrusted workspace from crowding the user's own skills out of the block."""

from collections import deque
from collections.abc import Sequence
from operator import attrgetter

from openskilld.pipeline.fit import Fitted
from openskilld.pipeline.format import Format
from openskilld.pipeline.layout import SHORTEST_CAP
from openskilld.pipeline.verdict import Verdict


def is_crowded(block: Fitted, ordered: Sequence[Verdict], budget: int) -> bool:
    """Whether untrusted skills take over half of the budget, while a trusted one goes without a description."""
    taken = sum(block.costs[each.name] for each in ordered[: block.choice.listed] if not each.root.trusted)
    # What the entries leave is not all free: group lines and instructions take some of it.
    is_most = taken > min(budget, sum(block.costs.values())) // 2
    return is_most and any(map(attrgetter("root.trusted"), reversed(ordered[block.choice.described :])))


def in_turns(ordered: Sequence[Verdict], format: Format, budget: int) -> list[Verdict]:
    """Each side keeps its order, and whichever has taken less room goes next. The untrusted side begins."""
    sides = [deque(each for each in ordered if each.root.trusted is trusted) for trusted in (False, True)]
    taken, result, folders = [0, 0], [], set()
    while all(sides) and sum(taken) < 2 * budget:
        side = int(taken[1] < taken[0])
        result.append(verdict := sides[side].popleft())
        # As `fit` lays them out: descriptions in the first two thirds, and one path for the skills of a folder.
        description = verdict.description[:SHORTEST_CAP] if sum(taken) < budget * 2 // 3 else ""
        folder = verdict.file.path.removesuffix(f"/{verdict.name}/SKILL.md").removesuffix(f"/{verdict.name}.md")
        path = "" if format.group and folder in folders else verdict.file.path
        folders.add(folder)
        taken[side] += len(format.entry(verdict.name, description + verdict.exec_note, path))
    return [*result, *sides[0], *sides[1]]
