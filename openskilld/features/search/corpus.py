"""One caller's skills as the index holds them. Counts and scores take in those skills and no others."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from tantivy import Occur, Query

from openskilld.features.search.cache import Use
from openskilld.features.search.shard import POSTINGS, SCHEMA, rows_query


class _Part:
    """The skills in one shard, less those that the caller does not have."""

    def __init__(self, use: Use, names: Mapping[str, str]) -> None:
        self.shard, keys = use
        self._names = [names[key] if key in keys else "" for key in self.shard.keys]
        unwanted = [row for row, name in enumerate(self._names) if not name]
        self._unwanted = rows_query(unwanted) if unwanted else None

    def holders(self, prefix: str) -> list[tuple[str, int]]:
        searcher = self.shard.searcher
        found = searcher.terms_with_prefix(POSTINGS, prefix)
        if found and self._unwanted:
            found += [(term, -count) for term, count in searcher.terms_with_prefix(POSTINGS, prefix, self._unwanted)]
        return found

    def best(self, query: Query, limit: int) -> list[tuple[str, int]]:
        if self._unwanted:
            query = query.and_must_not_match(self._unwanted)
        hits = self.shard.searcher.search(query, min(limit, len(self._names)), count=False).hits
        return [(self._names[address.doc], round(score)) for score, address in hits]


class Corpus:
    def __init__(self, uses: Sequence[Use], names: Mapping[str, str], loose: Mapping[str, Sequence[str]]) -> None:
        """`names` has each key's skill, and `loose` the postings of the few skills that are in no shard."""
        self.size = len(names)
        self.loose = {name: frozenset(postings) for name, postings in loose.items()}
        self._loose_postings = sorted(posting for postings in loose.values() for posting in postings)
        self._parts = [_Part(use, names) for use in uses if use[1]]

    def intact(self) -> bool:
        return all(part.shard.intact() for part in self._parts)

    def holders(self, prefix: str) -> dict[str, int]:
        """The postings that begin with `prefix`, and how many skills have each."""
        counts: dict[str, int] = {}
        for part in self._parts:
            for posting, count in part.holders(prefix):
                counts[posting] = counts.get(posting, 0) + count
        if loose := self._loose_postings:
            for posting in loose[bisect_left(loose, prefix) : bisect_left(loose, f"{prefix}\x7f")]:
                counts[posting] = counts.get(posting, 0) + 1
        return {posting: count for posting, count in counts.items() if count}

    def best(self, points: Mapping[str, int], limit: int) -> list[tuple[str, int]]:
        """
        The skills whose postings earn the most points, equal ones by name.
        Whole numbers add up to the same in any order, so it does not matter how skills are spread over shards.
        """
        query = Query.boolean_query(
            [
                (Occur.Should, Query.const_score_query(Query.term_query(SCHEMA, POSTINGS, posting, "basic"), earned))
                for posting, earned in points.items()
            ]
        )
        hits = [hit for part in self._parts for hit in part.best(query, limit)]
        for name, postings in self.loose.items():
            if shared := postings.intersection(points):
                hits.append((name, sum(points[posting] for posting in shared)))
        return sorted(hits, key=lambda hit: (-hit[1], hit[0]))[:limit]
