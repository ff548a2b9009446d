"""One caller's skills as the index holds them. Counts and scores take in those skills and no others."""

import copy
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from tantivy import Occur, Query

from openskilld.features.search.cache import Use
from openskilld.features.search.shard import POSTINGS, SCHEMA, rows_query

Points = Mapping[str, int]  # what each posting earns


class Portion(Protocol):
    """Some of a caller's skills."""

    def holders(self, prefix: str) -> list[tuple[str, int]]: ...
    def best(self, points: Points, limit: int) -> list[tuple[str, int]]: ...
    def earned(self, name: str, points: Points) -> int: ...
    def without(self, names: Collection[str]) -> Portion: ...


class Indexed:
    """The skills in one shard, less those that the caller does not have."""

    def __init__(self, use: Use, names: Mapping[str, str]) -> None:
        self.shard, keys = use
        self._names = [names[key] if key in keys else "" for key in self.shard.keys]
        self._rows = {name: row for row, name in enumerate(self._names)}
        self._hide([row for row, name in enumerate(self._names) if not name])

    def holders(self, prefix: str) -> list[tuple[str, int]]:
        searcher = self.shard.searcher
        found = searcher.terms_with_prefix(POSTINGS, prefix)
        if found and self._unwanted:
            found += [(term, -count) for term, count in searcher.terms_with_prefix(POSTINGS, prefix, self._unwanted)]
        return found

    def best(self, points: Points, limit: int) -> list[tuple[str, int]]:
        query = _query(points).and_must_not_match(self._unwanted) if self._unwanted else _query(points)
        hits = self.shard.searcher.search(query, min(limit, len(self._names)), count=False).hits
        return [(self._names[address.doc], round(score)) for score, address in hits]

    def earned(self, name: str, points: Points) -> int:
        if (row := self._rows.get(name)) is None or row in self._hidden:
            return 0
        only = Query.const_score_query(rows_query([row]), 0)
        query = Query.boolean_query([(Occur.Must, only), (Occur.Should, _query(points))])
        return sum(round(score) for score, _ in self.shard.searcher.search(query, 1, count=False).hits)

    def without(self, names: Collection[str]) -> Indexed:
        if not (rows := [self._rows[name] for name in names if name in self._rows]):
            return self
        fewer = copy.copy(self)
        fewer._hide(self._hidden + rows)
        return fewer

    def _hide(self, rows: list[int]) -> None:
        self._hidden, self._unwanted = rows, rows_query(rows) if rows else None


class Loose:
    """The few skills that are in no shard yet. They score as they will in one."""

    def __init__(self, postings: Mapping[str, Collection[str]]) -> None:
        self._postings = {name: frozenset(each) for name, each in postings.items()}
        self.names = self._postings.keys()
        self._sorted = sorted(posting for each in postings.values() for posting in each)

    def holders(self, prefix: str) -> list[tuple[str, int]]:
        start, end = bisect_left(self._sorted, prefix), bisect_left(self._sorted, f"{prefix}\x7f")
        return list(Counter(self._sorted[start:end]).items())

    def best(self, points: Points, limit: int) -> list[tuple[str, int]]:
        return [(name, earned) for name in self._postings if (earned := self.earned(name, points))]

    def earned(self, name: str, points: Points) -> int:
        return sum(points[posting] for posting in self._postings.get(name, frozenset()).intersection(points))

    def without(self, names: Collection[str]) -> Loose:
        return Loose({name: each for name, each in self._postings.items() if name not in names})


class Corpus:
    def __init__(self, portions: Sequence[Portion], size: int, skimmed: int) -> None:
        self.size = size
        self.skimmed = skimmed  # skills that are matched by name and description alone, until their shard is written
        self._portions = portions

    def holders(self, prefix: str) -> dict[str, int]:
        """The postings that begin with `prefix`, and how many skills have each."""
        counts: dict[str, int] = {}
        for portion in self._portions:
            for posting, count in portion.holders(prefix):
                counts[posting] = counts.get(posting, 0) + count
        return {posting: count for posting, count in counts.items() if count}

    def best(self, points: Points, limit: int) -> list[tuple[str, int]]:
        """
        The skills whose postings earn the most points, equal ones by name.
        Whole numbers add up to the same in any order, so it does not matter how skills are spread over shards.
        """
        hits = [hit for portion in self._portions for hit in portion.best(points, limit)]
        return sorted(hits, key=lambda hit: (-hit[1], hit[0]))[:limit]

    def earned(self, name: str, points: Points) -> int:
        return sum(portion.earned(name, points) for portion in self._portions)


def _query(points: Points) -> Query:
    return Query.boolean_query(
        [
            (Occur.Should, Query.const_score_query(Query.term_query(SCHEMA, POSTINGS, posting, "basic"), earned))
            for posting, earned in points.items()
        ]
    )
