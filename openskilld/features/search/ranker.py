"""Ranks by the words that a skill shares with the message: BM25 over its head and its body."""

import math
from itertools import islice

from openskilld.features.search.corpus import Corpus
from openskilld.features.search.entry import HEAD
from openskilld.features.search.terms import POINTS, Terms
from openskilld.features.search.words import PLAIN

_SHORTLIST = 100
_FEW = 20
_LONG_MESSAGE = 40  # words
_CLEAR_SHARE = 1.2
_NEAR_BEST = 0.6  # of the best score, which a further suggestion must reach
_MOST_SUPPORT = 1.5
_TELLING_TERMS = 4  # among which a skill's weightiest is looked for


class Wording:
    """One message, weighed against one caller's skills."""

    def __init__(self, text: str, corpus: Corpus) -> None:
        self._message, self._corpus = Terms(text, corpus), corpus
        self._points = self._message.points()
        self._hits = dict(corpus.best(self._points, _SHORTLIST))
        self.length, self.skills = len(self._message.stems), corpus.size

    def ranked(self, limit: int) -> list[tuple[str, float]]:
        """At least the shortlist, whatever the limit."""
        scores = dict(self._hits)
        if self.length > _LONG_MESSAGE:
            # A long task needs several skills, each for one part of it. Without this, broad skills that touch on
            # every part would crowd them out.
            least = min(scores.values(), default=0)
            for name, points in self._best_for_a_passage().items():
                scores[name] = scores.get(name, least) + points
        further = dict(self._corpus.best(self._points, limit)) if limit > _SHORTLIST else {}
        ranked = sorted((further | scores).items(), key=lambda hit: (-hit[1], hit[0]))
        return [(name, points / POINTS) for name, points in ranked]

    def suggested(self, limit: int) -> list[tuple[str, float]]:
        """For when there is no meaning to go by."""
        if not (sure := self._clear_fits()):
            return []
        ranked = self.ranked(limit)[:limit]
        return [(name, score) for name, score in ranked if name in sure and score >= _NEAR_BEST * ranked[0][1]]

    def support(self, name: str) -> float:
        """The share of the message that a skill accounts for, leaving out the word that does most for it."""
        if name not in self._hits:
            return 0
        single = (term.points for word, term in self._message.terms.items() if "_" not in word)
        most = max((self._corpus.earned(name, points) for points in islice(single, _TELLING_TERMS)), default=0)
        return min(_MOST_SUPPORT, (self._hits[name] - most) / POINTS / self._message.size)

    def _clear_fits(self) -> set[str]:
        """The skills that account for much of what the message says, as a whole or by their head alone."""
        if PLAIN.issuperset(self._message.stems):
            return set()
        in_head = {posting: earned for posting, earned in self._points.items() if posting[-2] == HEAD}
        # The more skills there are, the better some head matches by chance.
        shares = (
            (list(self._hits.items())[:_FEW], _CLEAR_SHARE),
            (self._corpus.best(in_head, _FEW), 0.2 + 0.045 * math.log(self._corpus.size)),
        )
        return {
            name for hits, share in shares for name, earned in hits if earned >= share * self._message.size * POINTS
        }

    def _best_for_a_passage(self) -> dict[str, int]:
        best: dict[str, int] = {}
        for terms in self._message.passages():
            for name, points in self._corpus.best(self._message.points(terms), _FEW):
                best[name] = max(points, best.get(name, 0))
        return best
