"""Tells a job that a skill could help with from small talk or a small edit, whatever skills there are."""

import re

from openskilld.features.search.encoder import Vector

# isort: split
import numpy as np  # after the encoder, which sets it up

from openskilld.features.search.examples import NEED_A_SKILL, NEED_NO_SKILL

EXAMPLES = NEED_A_SKILL + NEED_NO_SKILL

_RIDGE = 0.006
_STEPS = 50  # of steepest descent; solving outright takes 11 MB more


class Need:
    """
    A ridge regression on a message's vector, which holds its subject, and on its words, which hold its manner. It is
    fitted on loading, so that it suits any model. It gives about 1 for a job, and about -1 for the rest.
    """

    def __init__(self, vectors: Vector, baseline: float) -> None:
        """`vectors` are those of `EXAMPLES`, and `baseline` is what the model adds to the cosine of any two texts."""
        size, columns, stretch = vectors.shape[1], dict[str, int](), (1 - baseline) ** -0.5
        cells = [
            (row, columns.setdefault(word, len(columns)), share)
            for row, text in enumerate(EXAMPLES)
            for word, share in _bag(text).items()
        ]
        rows, words, shares = map(np.array, zip(*cells, strict=True))
        counts = [len(NEED_A_SKILL), len(NEED_NO_SKILL)]
        say = np.repeat([0.5 / count for count in counts], counts)  # each kind has half, however many it is

        def answers(weights: Vector) -> Vector:
            by_words = np.bincount(rows, shares * weights[size:][words], len(EXAMPLES))
            return np.asarray(stretch * (vectors @ weights[:size]) + by_words, np.float32)

        def pull(errors: Vector) -> Vector:
            """What the examples ask of each weight, once the offset has taken up their mean."""
            errors = (say * (errors - say @ errors)).astype(np.float32)
            return np.concatenate([stretch * (errors @ vectors), np.bincount(words, shares * errors[rows])], dtype="f")

        slope = pull(np.repeat(np.array([1, -1], np.float32), counts))
        weights: Vector = np.zeros_like(slope)
        for _ in range(_STEPS):
            bend = pull(answers(slope)) + _RIDGE * slope
            step = float(slope @ slope) / (float(slope @ bend) or 1)
            weights += step * slope
            slope -= step * bend
        self._offset = -float(say @ answers(weights))
        self._direction = stretch * weights[:size]
        self._words = dict(zip(columns, weights[size:].tolist(), strict=True))

    def __call__(self, text: str, vector: Vector) -> float:
        by_words = sum(share * self._words.get(word, 0.0) for word, share in _bag(text).items())
        return self._offset + float(self._direction @ vector) + by_words


def _bag(text: str) -> dict[str, float]:
    words = dict.fromkeys(re.findall(r"\w+", text.lower()))
    return {word: len(words) ** -0.5 for word in words}
