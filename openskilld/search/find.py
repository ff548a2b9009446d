"""Finds the skills that suit a message, with whichever ranker is in charge."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.pipeline.verdict import Verdict
from openskilld.plugin.registry import Loaded, Plugins
from openskilld.search.naming import named_in
from openskilld.search.question import Question, Ranker

MOST_SUGGESTED = 3
_FEWEST_ASKED = 20  # enough to order the skills that a message names, whatever the limit


@dataclass(frozen=True, slots=True)
class Match:
    verdict: Verdict
    score: float


def search(engine: Engine, catalog: Catalog, query: str, limit: int) -> list[Match]:
    """Ready and blocked skills that the model may be told of, best first."""
    question = Question(engine, catalog, query, max(limit, _FEWEST_ASKED))
    return _named_first(question, named_in(question).asked, _ranked("rank", question))[:limit]


def suggest(engine: Engine, catalog: Catalog, query: str) -> list[Match]:
    """The few skills that clearly fit, and none for most messages."""
    question = Question(engine, catalog, query, MOST_SUGGESTED)
    named = named_in(question)
    fits = [match for match in _ranked("suggest", question) if match.verdict.name not in named.refused]
    return _named_first(question, named.asked, fits)[:MOST_SUGGESTED]


def _named_first(question: Question, named: set[str], ranked: list[Match]) -> list[Match]:
    # They get the top score, so that sorting by score changes nothing.
    score = round(max([match.score for match in ranked], default=0) + 1, 3)
    first = [match.verdict.name for match in ranked if match.verdict.name in named]
    first += sorted(named.difference(first))
    rest = [match for match in ranked if match.verdict.name not in named]
    return [Match(question.skills[name], score) for name in first] + rest


def _ranked(method: str, question: Question) -> list[Match]:
    if not (question.skills and question.text.strip()):
        return []
    (_, built_in), *others = _rankers(question.catalog.settings.plugins)
    for plugin, ranker in reversed(others):
        if hasattr(ranker, method):
            try:
                return _matches(question, getattr(ranker, method)(question))
            except (Exception, SystemExit) as error:
                # The exception's own text could quote the user's message.
                plugin.error = f"its ranker raised {type(error).__name__}"
    return _matches(question, getattr(built_in, method)(question))


def _matches(question: Question, ranked: Iterable[tuple[str, float]]) -> list[Match]:
    skills, scores = question.skills, dict[str, float]()
    for name, score in ranked:
        if not math.isfinite(score):
            raise ValueError("a score must be a finite number")
        if name in skills:
            scores.setdefault(name, round(float(score), 3))
    return [Match(skills[name], score) for name, score in islice(scores.items(), question.limit)]


@functools.lru_cache(maxsize=1)
def _rankers(plugins: Plugins) -> list[tuple[Loaded, Ranker]]:
    """Ours first. Each comes with its plugin, which takes the blame when it fails."""
    found = plugins.implementations("register_rankers")
    return [(each.plugin, ranker) for each in found for ranker in each.items(lambda ranker: ranker)]
