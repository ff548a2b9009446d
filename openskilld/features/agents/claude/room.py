"""Chooses what Claude Code's own list holds. Left alone, it would describe the first skills in the alphabet."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from openskilld.features.agents.native import host_name
from openskilld.features.agents.overrides import NAME_ONLY, Overrides, is_never_usable
from openskilld.pipeline.verdict import Verdict

LONGEST_DESCRIPTION = 1536  # Claude Code's own cut


def entry_length(verdict: Verdict, how: object = None) -> int:
    """Of `- folder (name): description`, under the override `how`."""
    folder, name = host_name(verdict), verdict.name
    bare = len(folder) + 3 + (0 if name == folder else len(name) + 3)
    return bare if how == NAME_ONLY else bare + 2 + min(len(verdict.skill.description), LONGEST_DESCRIPTION)


def plan(listed: Sequence[tuple[Verdict, Verdict]], rank: Mapping[str, int], room: int) -> Overrides:
    """`listed` pairs each file that Claude Code would list with the winner of its name. Lower ranks matter more."""
    withheld = sorted(host_name(copy) for copy, winner in listed if is_never_usable(winner))
    rest = [(copy, winner) for copy, winner in listed if not is_never_usable(winner)]
    rest.sort(key=lambda pair: (rank.get(pair[1].name, len(rank)), pair[1].name))
    if sum(entry_length(copy) for copy, _ in rest) <= room:
        return Overrides(withheld=withheld)
    # The Skill tool loads only what is listed, so names come first if they all fit. Otherwise they get half.
    totals = list(accumulate(entry_length(copy, NAME_ONLY) for copy, _ in rest))
    share = room * 5 // 6 if totals[-1] <= room * 5 // 6 else room // 2
    kept = max(sum(total <= share for total in totals), sum(winner.pinned and winner.listed for _, winner in rest))
    left, named = room - (totals[kept - 1] if kept else 0), []
    for copy, winner in rest[:kept]:
        left -= entry_length(copy) - entry_length(copy, NAME_ONLY)
        if not winner.listed or (left < 0 and not winner.pinned):
            named.append(host_name(copy))
    return Overrides(sorted(named), sorted(host_name(copy) for copy, _ in rest[kept:]), withheld)
