"""Finds skills that say nearly the same thing, by their words and, where they are embedded, by their meaning."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

from openskilld.engine.catalog import Catalog
from openskilld.features.search.find import PATIENT_SECONDS, Search
from openskilld.features.search.question import searchable
from openskilld.features.search.words import stems, words

_BY_WORDS, _BY_MEANING, _WORDS_BESIDE_MEANING = 0.8, 0.9, 0.4
_RAREST = 4  # two descriptions that are nearly the same share one of their rarest words
_MOST_HOLDERS = 50
_FEWEST_WORDS = 3


class Duplicates(NamedTuple):
    one: str
    other: str
    likeness: float  # up to 1


def near_duplicates(search: Search, catalog: Catalog) -> list[Duplicates]:
    """The most alike first. It fetches nothing, and loads the model only if every skill has its vector."""
    terms = {name: set(stems(words(each.description))) for name, each in searchable(catalog).items()}
    terms = {name: each for name, each in terms.items() if len(each) >= _FEWEST_WORDS}
    counts = Counter(term for each in terms.values() for term in each)
    weights = {term: math.log(1 + len(terms) / count) ** 2 for term, count in counts.items()}
    sizes = {name: math.sqrt(math.fsum(weights[term] for term in each)) for name, each in terms.items()}

    def by_words(one: str, other: str) -> float:
        return math.fsum(weights[term] for term in terms[one] & terms[other]) / sizes[one] / sizes[other]

    holders = defaultdict[str, list[str]](list)
    for name in sorted(terms):
        for _, term in sorted((counts[term], term) for term in terms[name] if counts[term] > 1)[:_RAREST]:
            holders[term].append(name)
    pairs = {pair for names in holders.values() for pair in combinations(names[:_MOST_HOLDERS], 2)}
    found = {pair: likeness for pair in pairs if (likeness := by_words(*pair)) >= _BY_WORDS}
    if len(set(search.meaning.embedded(catalog))) == 1:
        for (one, other), cosine in search.meaning.alike(catalog, _BY_MEANING, PATIENT_SECONDS).items():
            if one in terms and other in terms and by_words(one, other) >= _WORDS_BESIDE_MEANING:
                found.setdefault((min(one, other), max(one, other)), cosine)
    alike = [Duplicates(*pair, round(min(1, likeness), 2)) for pair, likeness in found.items()]
    return sorted(alike, key=lambda each: (-each.likeness, each))
