"""Puts the evidence of words and of meaning together: into one order, and into a decision whether to suggest."""

import math
from collections.abc import Container

from openskilld.features.search.meaning import Nearness
from openskilld.features.search.ranker import Wording

Ranked = list[tuple[str, float]]

# A few shared words only break ties between meanings. Past `_DECISIVE` the message is in a skill's own terms, which
# tell close relatives apart far better than a small model does.
_WORDS_PER_COSINE, _DECISIVE, _STEEPNESS = 55, 19, 5
_LEAST_COSINE = 0.15  # for a skill that shares no word

_CANDIDATES = 3
_SUPPORT_WEIGHT = 0.25
_USUAL_COMMONPLACE, _LENGTH_WEIGHT, _LIBRARY_WEIGHT = 0.25, 0.2, 0.01
_USUAL_WORDS, _MOST_WORDS, _USUAL_LIBRARY = 6, 30, 2400
_BAR, _LOWEST_BAR = 0.37, 0.27
_NEAR_BEST = 0.15


def rank(wording: Wording, near: Nearness, names: Container[str], limit: int) -> Ranked:
    by_words = dict(wording.ranked(limit))
    cosines = {name: near.of(name) for name in (*by_words, *near.best) if name in names}
    best_cosine = max(filter(None, cosines.values()), default=0)
    best_words = max(by_words.values(), default=1)
    scores = {}
    for name, cosine in cosines.items():
        words = by_words.get(name, 0)
        if cosine is None:  # until it has a vector, its words speak for its meaning too
            cosine = best_cosine * words / best_words
        if words or cosine >= _LEAST_COSINE:
            scores[name] = max(0, cosine) + words / _WORDS_PER_COSINE * (1 + (words / _DECISIVE) ** _STEEPNESS)
    return [(name, math.log1p(scores[name])) for name in sorted(scores, key=lambda name: (-scores[name], name))[:limit]]


def suggest(wording: Wording, near: Nearness, names: Container[str]) -> Ranked:
    """
    A skill's fit is its cosine, and the words that it shares beyond the one that counts most, so one stray word adds
    nothing. The bar is higher for a message that is like small talk or a small edit, for a short one, and in a large
    library, where something always matches by chance.
    """
    ranked = rank(wording, near, names, _CANDIDATES)
    fits = {
        name: cosine + _SUPPORT_WEIGHT * wording.support(name)
        for name, _ in ranked
        if (cosine := near.of(name)) is not None
    }
    bar = _BAR + near.commonplace - _USUAL_COMMONPLACE
    bar -= _LENGTH_WEIGHT * math.log((1 + min(wording.length, _MOST_WORDS)) / _USUAL_WORDS)
    bar += _LIBRARY_WEIGHT * math.log(wording.skills / _USUAL_LIBRARY)
    best = max(fits.values(), default=0)
    least = max(min(best - _NEAR_BEST, bar + _NEAR_BEST), _LOWEST_BAR) if best >= bar else math.inf
    by_words = dict(wording.suggested(_CANDIDATES)) if len(fits) < len(ranked) else {}
    return [(name, score) for name, score in ranked if (fits[name] >= least if name in fits else name in by_words)]


def together(ours: Ranked, others: list[Ranked]) -> Ranked:
    """Scores of different rankers do not compare, so each other ranker adds by place. Its first outweighs our first."""
    scores, top = dict(ours), max([score for _, score in ours], default=0) or 1
    for ranked in others:
        for place, (name, _) in enumerate(ranked):
            scores[name] = scores.get(name, 0) + 1.1 * top * 3 / (3 + place)
    return sorted(scores.items(), key=lambda each: -each[1])
