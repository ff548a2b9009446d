"""Finds the skills that suit a message, with whichever ranker is in charge."""

import math
from collections.abc import Callable, Iterable
from itertools import islice

from msgspec import Struct

from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.search.index import SearchIndex
from openskilld.features.search.naming import named_in
from openskilld.features.search.question import Question, searchable
from openskilld.features.search.ranker import rank_by_words, suggest_by_words
from openskilld.pipeline.verdict import Verdict

MOST_SUGGESTED = 3
_FEWEST_ASKED = 20  # enough to order the skills that a message names, whatever the limit


class Match(Struct, frozen=True):
    verdict: Verdict
    score: float


class Search:
    """`wake` is the daemon's: it has the index brought up to date in the background."""

    def __init__(self, engine: Engine, wake: Callable[[], None] | None) -> None:
        self.index = SearchIndex(engine, wake)

    def search(self, catalog: Catalog, query: str, limit: int) -> list[Match]:
        """Ready and blocked skills that the model may be told of, best first."""
        question = Question(query, max(limit, _FEWEST_ASKED), searchable(catalog))
        return _named_first(question, named_in(catalog, query).asked, self._ranked("rank", catalog, question))[:limit]

    def suggest(self, catalog: Catalog, query: str) -> list[Match]:
        """The few skills that clearly fit, and none for most messages."""
        question, named = Question(query, MOST_SUGGESTED, searchable(catalog)), named_in(catalog, query)
        fits = [each for each in self._ranked("suggest", catalog, question) if each.verdict.name not in named.refused]
        return _named_first(question, named.asked, fits)[:MOST_SUGGESTED]

    def _ranked(self, method: str, catalog: Catalog, question: Question) -> list[Match]:
        if not (question.skills and question.text.strip()):
            return []
        for plugin, _, ranker in reversed(catalog.settings.plugins.provided("register_rankers")):
            if hasattr(ranker, method):
                try:
                    return _matches(question, getattr(ranker, method)(question))
                except (Exception, SystemExit) as error:
                    # The exception's own text could quote the user's message.
                    plugin.error = f"its ranker raised {type(error).__name__}"
        by_words = rank_by_words if method == "rank" else suggest_by_words
        return _matches(question, by_words(question, self.index.corpus(catalog)))


def _named_first(question: Question, named: set[str], ranked: list[Match]) -> list[Match]:
    # They get the top score, so that sorting by score changes nothing.
    score = round(max([match.score for match in ranked], default=0) + 1, 3)
    first = [match.verdict.name for match in ranked if match.verdict.name in named]
    first += sorted(named.difference(first))
    rest = [match for match in ranked if match.verdict.name not in named]
    return [Match(question.skills[name], score) for name in first] + rest


def _matches(question: Question, ranked: Iterable[tuple[str, float]]) -> list[Match]:
    skills, scores = question.skills, dict[str, float]()
    for name, score in ranked:
        if not math.isfinite(score):
            raise ValueError("a score must be a finite number")
        if name in skills:
            scores.setdefault(name, round(float(score), 3))
    return [Match(skills[name], score) for name, score in islice(scores.items(), question.limit)]
