"""The built-in ranker."""

import math
from collections import Counter

from openskilld.hookspecs import hookimpl
from openskilld.search.entry import HEAD
from openskilld.search.index import SearchIndex
from openskilld.search.question import Question, Ranker
from openskilld.search.words import pairs, stems, words


class WordRanker:
    name = "words"

    def rank(self, question: Question) -> list[tuple[str, float]]:
        corpus = question.engine.part(SearchIndex).corpus(question.catalog)
        terms, points = stems(words(question.text[:20_000])), {}
        for term, repeats in Counter(terms + pairs(terms)).items():
            holders = corpus.holders(f"{term}:")
            for posting in holders:
                count = sum(count for other, count in holders.items() if other[-2] == posting[-2])
                rarity = math.log(1 + (corpus.size - count + 0.5) / (count + 0.5))
                weight = 0.3 if "_" in term else 1 if posting[-2] == HEAD else 1.2
                points[posting] = round(25 * weight * rarity * int(posting[-1]) * repeats**0.5)
        return [(name, score / 100) for name, score in corpus.best(points, question.limit)]

    def suggest(self, question: Question) -> list[tuple[str, float]]:
        enough = 3.5 * math.log(2 + len(question.skills))
        return [(name, score) for name, score in self.rank(question) if score > enough]


@hookimpl
def register_rankers() -> list[Ranker]:
    return [WordRanker()]
