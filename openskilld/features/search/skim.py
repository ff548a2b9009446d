"""Stands in for a shard that is still being written, by looking through names and descriptions for each word."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate

from openskilld.features.search.corpus import Points
from openskilld.features.search.entry import HEAD
from openskilld.pipeline.verdict import Verdict

_IN_NAME, _IN_DESCRIPTION = 8, 5  # levels, a little above those in a shard, since there is no body to add to them
_MOST_TERMS = 40  # each costs a pass over all the text
_LONGEST_ENDING = 5


class Skimmed:
    """For one message."""

    def __init__(self, skills: Sequence[Verdict]) -> None:
        self._skills = skills
        lines = [f"{verdict.name} {verdict.description}\n".lower() for verdict in skills]
        self._text, self._starts = "".join(lines), [0, *accumulate(map(len, lines))]
        self._found: dict[str, dict[str, set[str]]] = {}  # for each term, the skills that have each of its postings

    def holders(self, prefix: str) -> list[tuple[str, int]]:
        term = prefix.removesuffix(":")
        if term == prefix or "_" in term:  # a spelling or a pair
            return []
        if term not in self._found and len(self._found) < _MOST_TERMS:
            self._found[term] = self._look_for(term)
        return [(posting, len(names)) for posting, names in self._found.get(term, {}).items()]

    def best(self, points: Points, limit: int) -> list[tuple[str, int]]:
        earned: Counter[str] = Counter()
        for postings in self._found.values():
            for posting, names in postings.items():
                if posting in points:
                    earned.update(dict.fromkeys(names, points[posting]))
        return list(earned.items())

    def earned(self, name: str, points: Points) -> int:
        held = (posting for postings in self._found.values() for posting, names in postings.items() if name in names)
        return sum(points.get(posting, 0) for posting in held)

    def without(self, names: Collection[str]) -> Skimmed:
        return Skimmed([verdict for verdict in self._skills if verdict.name not in names])

    def _look_for(self, term: str) -> dict[str, set[str]]:
        # The stem of "query" is "queri". The pattern opens with plain letters, which `re` finds quickly.
        stem = re.escape(term.removesuffix("i") if len(term) > 3 else term)
        ending = _LONGEST_ENDING if len(term) > 3 else 1
        pattern = rf"{stem}(?<![a-z0-9]{stem})[a-z]{{0,{ending}}}(?![a-z])" if term.isascii() else stem
        levels: dict[str, int] = {}
        for match in re.finditer(pattern, self._text):
            row = bisect_right(self._starts, match.start()) - 1
            name = self._skills[row].name
            levels.setdefault(name, _IN_NAME if match.start() - self._starts[row] < len(name) else _IN_DESCRIPTION)
        return {
            f"{term}:{HEAD}{level}": {name for name, its in levels.items() if its == level}
            for level in set(levels.values())
        }
