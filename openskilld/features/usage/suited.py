"""Guesses which skills suit a repository, before any has been used there."""

import math
from collections import Counter
from collections.abc import Mapping

from openskilld.features.usage.repository import subjects, telling_words
from openskilld.pipeline.verdict import Verdict

_MOST_SUITED = 40
_DESCRIPTION_WEIGHT = 0.3
_LEAST_SCORE = 0.25
_IMAGINED_SKILLS = 20  # so that a few skills that all name one language still suit it


def suited(top: str, winners: Mapping[str, Verdict]) -> list[str]:
    """Best first. It needs neither the search index nor a model, so a plain block loads neither."""
    if not (weights := subjects(top)):
        return []
    about = frozenset(weights)
    shared = {name: about & telling_words(f"{name} {verdict.description}") for name, verdict in winners.items()}
    holders = Counter(word for words in shared.values() for word in words)
    worth = {word: weights[word] * math.log((len(winners) + _IMAGINED_SKILLS) / n) for word, n in holders.items()}
    scores = []
    for name, words in shared.items():
        if words:
            in_name = telling_words(name)
            # In a Rust repository, `rust-testing` suits better than `azure-queue-storage-rust`.
            named = math.fsum(worth[word] for word in words & in_name) * len(words & in_name) / max(1, len(in_name))
            described = math.hypot(*sorted(worth[word] for word in words - in_name))
            scores.append((-named - _DESCRIPTION_WEIGHT * described, name))
    return [name for score, name in sorted(scores)[:_MOST_SUITED] if -score >= _LEAST_SCORE]
