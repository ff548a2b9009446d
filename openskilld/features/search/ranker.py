"""The built-in ranker: BM25 over each skill's head and body, by the words that it shares with the message."""

import math

from openskilld.features.search.corpus import Corpus
from openskilld.features.search.entry import HEAD
from openskilld.features.search.question import Question
from openskilld.features.search.terms import POINTS, Terms
from openskilld.features.search.words import PLAIN

_SHORTLIST = 100
_FEW = 20
_LONG_MESSAGE = 40  # words
_CLEAR_SHARE = 1.2
_NEAR_BEST = 0.6  # of the best score, which a further suggestion must reach


def rank_by_words(question: Question, corpus: Corpus) -> list[tuple[str, float]]:
    return _rank(Terms(question.text, corpus), corpus, question.limit)


def suggest_by_words(question: Question, corpus: Corpus) -> list[tuple[str, float]]:
    message = Terms(question.text, corpus)
    if not (sure := _clear_fits(message, corpus)):
        return []
    ranked = _rank(message, corpus, question.limit)
    return [(name, score) for name, score in ranked if name in sure and score >= _NEAR_BEST * ranked[0][1]]


def _clear_fits(message: Terms, corpus: Corpus) -> set[str]:
    """The skills that account for much of what the message says, as a whole or by their head alone."""
    if PLAIN.issuperset(message.stems):
        return set()
    points = message.points()
    in_head = {posting: earned for posting, earned in points.items() if posting[-2] == HEAD}
    # The more skills there are, the better some head matches by chance.
    shares = ((points, _CLEAR_SHARE), (in_head, 0.2 + 0.045 * math.log(corpus.size)))
    return {
        name
        for each, share in shares
        for name, earned in corpus.best(each, _FEW)
        if earned >= share * message.size * POINTS
    }


def _rank(message: Terms, corpus: Corpus, limit: int) -> list[tuple[str, float]]:
    hits = corpus.best(message.points(), max(limit, _SHORTLIST))
    scores = dict[str, float](hits[:_SHORTLIST])
    if len(message.stems) > _LONG_MESSAGE:
        # A long task needs several skills, each for one part of it. Without this, broad skills that touch on
        # every part would crowd them out.
        least = min(scores.values(), default=0)
        for name, points in _best_for_a_passage(message, corpus).items():
            scores[name] = scores.get(name, least) + points
    ranked = sorted((dict(hits) | scores).items(), key=lambda hit: (-hit[1], hit[0]))
    return [(name, points / POINTS) for name, points in ranked[:limit]]


def _best_for_a_passage(message: Terms, corpus: Corpus) -> dict[str, int]:
    best: dict[str, int] = {}
    for terms in message.passages():
        for name, points in corpus.best(message.points(terms), _FEW):
            best[name] = max(points, best.get(name, 0))
    return best
