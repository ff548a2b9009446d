"""Puts the evidence of words and of meaning together: into one order, and into a decision whether to suggest."""

import math
from collections.abc import Container
from itertools import islice

from openskilld.features.search.meaning import Nearness
from openskilld.features.search.ranker import Wording

Ranked = list[tuple[str, float]]

# A few shared words only break ties between meanings. Past `_DECISIVE` the message is in a skill's own terms, which
# tell close relatives apart far better than a small model does.
_WORDS_PER_COSINE, _DECISIVE, _STEEPNESS = 70, 14, 6
_LEAST_COSINE = 0.15  # for a skill that shares no word
_FIRST_PAGE, _KEPT_BY_WORDS, _WORTH_KEEPING = 10, 6, 8

_CANDIDATES = 3
_SUPPORT_WEIGHT = 0.3
_NEED_WEIGHT, _LENGTH_WEIGHT, _LONG = 0.7, 0.4, 12  # words, past which length says no more
_BAR, _LIBRARY_WEIGHT = 0.79, 0.04
_FLOOR, _SMALL_LIBRARY, _FLOOR_WEIGHT = 0.325, 100, 0.02
_NEAR_BEST, _LEAST_FIT, _GOOD_FIT = 0.2, 0.25, 0.35  # for a second or third suggestion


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
    kept = [name for name in islice(by_words, _KEPT_BY_WORDS) if by_words[name] >= min(best_words, _WORTH_KEEPING)]
    rest = sorted((score for name, score in scores.items() if name not in kept), reverse=True)
    for cut in rest[_FIRST_PAGE - len(kept) :][:1]:
        scores |= {name: max(scores[name], cut + 1e-9) for name in kept}
    return [(name, math.log1p(scores[name])) for name in sorted(scores, key=lambda name: (-scores[name], name))[:limit]]


def suggest(wording: Wording, near: Nearness, names: Container[str]) -> Ranked:
    """
    A skill's fit is its cosine, and the words that it shares beyond the one that counts most, so one stray word adds
    nothing.
    """
    ranked = rank(wording, near, names, _CANDIDATES)
    fits = {
        name: cosine + _SUPPORT_WEIGHT * wording.support(name)
        for name, _ in ranked
        if (cosine := near.of(name)) is not None
    }
    best = max(fits.values(), default=0)
    least = min(max(best - _NEAR_BEST, _LEAST_FIT), _GOOD_FIT) if best >= _bar(wording, near) else math.inf
    by_words = dict(wording.suggested(_CANDIDATES)) if len(fits) < len(ranked) else {}
    return [(name, score) for name, score in ranked if (fits[name] >= least if name in fits else name in by_words)]


def _bar(wording: Wording, near: Nearness) -> float:
    """
    The fit that the best skill must reach. It is higher for a message that is like small talk or a small edit, for a
    short one, and in a large library, where something always matches by chance. For a clear job only the floor is
    left, which sinks in a large library, since that probably has a skill for the job.
    """
    bar = _BAR - _NEED_WEIGHT * near.need - _LENGTH_WEIGHT * math.log1p(min(wording.length, _LONG))
    floor = _FLOOR - _FLOOR_WEIGHT * max(0, math.log(wording.skills / _SMALL_LIBRARY))
    return max(bar + _LIBRARY_WEIGHT * math.log(wording.skills), floor)


def together(ours: Ranked, others: list[Ranked]) -> Ranked:
    """Scores of different rankers do not compare, so each other ranker adds by place. Its first outweighs our first."""
    scores, top = dict(ours), max([score for _, score in ours], default=0) or 1
    for ranked in others:
        for place, (name, _) in enumerate(ranked):
            scores[name] = scores.get(name, 0) + 1.1 * top * 3 / (3 + place)
    return sorted(scores.items(), key=lambda each: -each[1])
