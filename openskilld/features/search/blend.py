"""Puts the evidence of words and of meaning together: into one order, and into a decision whether to suggest."""

import math
from collections.abc import Container
from itertools import islice

from openskilld.features.search.commonplace import CODE_WORDS
from openskilld.features.search.meaning import Nearness
from openskilld.features.search.ranker import Wording
from openskilld.features.search.words import stems, words

Ranked = list[tuple[str, float]]

# A few shared words only break ties between meanings. Past `_DECISIVE` the message is in a skill's own terms, which
# tell close relatives apart far better than a small model does.
_WORDS_PER_COSINE, _DECISIVE, _STEEPNESS = 70, 14, 6
_LEAST_COSINE = 0.15  # for a skill that shares no word
_FIRST_PAGE, _KEPT_BY_WORDS, _WORTH_KEEPING = 10, 5, 9

_CANDIDATES = 3
_SUPPORT_WEIGHT = 0.3
_CODE = frozenset(stems(words(CODE_WORDS)))
_CODE_WEIGHT, _MOST_CODE, _SMALL_EDIT = 0.13, 2, 10
_BAR, _LOWEST_BAR = 0.34, 0.32
_USUAL_COMMONPLACE, _USUAL_WORDS, _LENGTH_WEIGHT = 0.25, 6, 0.2
_USUAL_LIBRARY, _LIBRARY_WEIGHT = 2400, 0.015
_SMALL_LIBRARY, _SMALL_LIBRARY_WEIGHT = 100, 0.03
_NEAR_BEST, _LEAST_FIT = 0.2, 0.25  # for a second or third suggestion


def rank(wording: Wording, near: Nearness, names: Container[str], limit: int) -> Ranked:
    by_words = dict(wording.ranked(limit))
    cosines = {name: near.of(name) for name in (*by_words, *near.best) if name in names}
    best_cosine = max(filter(None, cosines.values()), default=0)
    best_words, second_words, *_ = *by_words.values(), 0, 0
    scores = {}
    for name, cosine in cosines.items():
        shared = by_words.get(name, 0)
        if cosine is None:  # until it has a vector, its words speak for its meaning too
            cosine = best_cosine * shared / best_words if shared else 0
        if shared or cosine >= _LEAST_COSINE:
            lead = max(0, shared - second_words) * min(1, (shared / _DECISIVE) ** 2)  # a clear winner by words
            worth = (1 + (shared / _DECISIVE) ** _STEEPNESS) / _WORDS_PER_COSINE
            scores[name] = max(0, cosine) + worth * (shared + lead)
    # However many skills are vaguely near in meaning, the best by words stay among the first ten.
    kept = [name for name in islice(by_words, _KEPT_BY_WORDS) if by_words[name] >= _WORTH_KEEPING]
    rest = sorted((score for name, score in scores.items() if name not in kept), reverse=True)
    for cut in rest[_FIRST_PAGE - len(kept) :][:1]:
        scores |= {name: max(scores[name], cut + 1e-9) for name in kept}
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
    bar -= _LENGTH_WEIGHT * math.log((1 + wording.length) / _USUAL_WORDS)
    bar += _LIBRARY_WEIGHT * math.log(wording.skills / _USUAL_LIBRARY)
    bar += _SMALL_LIBRARY_WEIGHT * min(0, math.log(wording.skills / _SMALL_LIBRARY))
    bar += _CODE_WEIGHT * min(_MOST_CODE, wording.count(_CODE)) if wording.length <= _SMALL_EDIT else 0
    bar, best = max(bar, _LOWEST_BAR), max(fits.values(), default=0)
    least = max(min(best - _NEAR_BEST, bar + _NEAR_BEST), _LEAST_FIT) if best >= bar else math.inf
    by_words = dict(wording.suggested(_CANDIDATES)) if len(fits) < len(ranked) else {}
    return [(name, score) for name, score in ranked if (fits[name] >= least if name in fits else name in by_words)]


def together(ours: Ranked, others: list[Ranked]) -> Ranked:
    """Scores of different rankers do not compare, so each other ranker adds by place. Its first outweighs our first."""
    scores, top = dict(ours), max([score for _, score in ours], default=0) or 1
    for ranked in others:
        for place, (name, _) in enumerate(ranked):
            scores[name] = scores.get(name, 0) + 1.1 * top * 3 / (3 + place)
    return sorted(scores.items(), key=lambda each: -each[1])
