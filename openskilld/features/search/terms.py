"""Weighs a message's terms against one caller's skills."""

import math
import re
from collections import Counter
from itertools import islice

from msgspec import Struct

from openskilld.base.lexicon import ALIASES
from openskilld.features.search.corpus import Corpus
from openskilld.features.search.entry import BODY, HEAD, LEVELS
from openskilld.features.search.spelling import corrected
from openskilld.features.search.words import PLAIN, pairs, stems, words

POINTS = 100  # to one unit of score

_PLAIN_WEIGHT = 0.4
_PAIR_WEIGHT = 0.4
_STAND_IN_WEIGHT = 0.8  # for an alias or a corrected typo
_REPEAT_POWER = 0.4
_IMAGINED_SKILLS = 5  # without them, a word that both of two skills have would count for nearly nothing

# These bound the cost of a message of any length.
_MOST_LOOKED_UP = 2000
_MOST_TERMS = 800
_MOST_AT_ONCE = 250  # tantivy takes about 15 KB for each; the lighter ones still count within their sentence
_MOST_CORRECTIONS = 8
_MOST_PASSAGES = 24

_SHORTEST_PASSAGE = 6  # words
_SENTENCE_END = re.compile(r"\n\s*\n|[.?!]\s+|[。？！]|\n(?=[ \t]*(?:[-*]|\d+\.) )")
_ALIASES = {term: group for group in [stems(words(each)) for each in ALIASES.split(",")] for term in group}


class Term(Struct, frozen=True):
    weight: float  # what it would be worth in a skill that is all about it
    points: dict[str, int]  # for each posting


class Terms:
    def __init__(self, text: str, corpus: Corpus) -> None:
        self._text, self._corpus = text, corpus
        spelt = words(text)
        self.stems = stems(spelt)
        self.terms: dict[str, Term] = {}
        counts = Counter(self.stems)
        for term in _ends(list(counts)):
            self._add(term, counts[term] ** _REPEAT_POWER)
        for term in dict.fromkeys(pairs(_ends(self.stems))):
            self._add(term, _PAIR_WEIGHT)
        self._add_stand_ins(dict(zip(self.stems, spelt, strict=True)))
        # How much the message says, whether or not any skill knows its words. One rare word is added,
        # so that small talk is never well matched however little it says.
        self.size = math.hypot(self._rarity(1), *[self.terms[term].weight for term in counts if term in self.terms])
        known = sorted((-each.weight, term) for term, each in self.terms.items() if each.points)
        self.terms = {term: self.terms[term] for _, term in known[:_MOST_TERMS]}

    def points(self, terms: list[str] | None = None) -> dict[str, int]:
        """By default those of the whole message's weightiest terms."""
        chosen = [self.terms[term] for term in terms or islice(self.terms, _MOST_AT_ONCE) if term in self.terms]
        return {posting: points for term in chosen for posting, points in term.points.items()}

    def passages(self) -> list[list[str]]:
        """The terms of each sentence, or of each few sentences when there are many."""
        shortest = max(_SHORTEST_PASSAGE, len(self.stems) // _MOST_PASSAGES)
        passages: list[list[str]] = [[]]
        for sentence in _SENTENCE_END.split(self._text):
            if len(passages[-1]) >= shortest:
                passages.append([])
            passages[-1] += words(sentence)
        return [terms + pairs(terms) for terms in map(stems, passages) if terms]

    def _rarity(self, holders: int) -> float:
        return math.log((self._corpus.size + _IMAGINED_SKILLS) / (holders + 0.5))

    def _add_stand_ins(self, spelt: dict[str, str]) -> None:
        unknown = [term for term, each in self.terms.items() if term in spelt and not each.points]
        suspects = [spelt[term] for term in unknown if term not in PLAIN and term.isalpha()][:_MOST_CORRECTIONS]
        corrections = [word for suspect in suspects if (word := corrected(suspect, self._corpus.holders))]
        aliases = [alias for term in spelt for alias in _ALIASES.get(term, ())]
        for term in stems(corrections) + aliases:
            if term not in self.terms:
                self._add(term, _STAND_IN_WEIGHT)

    def _add(self, term: str, weight: float) -> None:
        postings = self._corpus.holders(f"{term}:")
        if not postings and "_" in term:
            return
        holders = {HEAD: 0, BODY: 0}
        for posting, count in postings.items():
            holders[posting[-2]] += count
        parts = term.split("_")
        weight *= _PLAIN_WEIGHT ** (sum(part in PLAIN or part.isdigit() for part in parts) / len(parts))
        step = {part: POINTS * weight * self._rarity(count) / LEVELS for part, count in holders.items()}
        points = {posting: math.ceil(step[posting[-2]] * int(posting[-1])) for posting in postings}
        self.terms[term] = Term(weight * self._rarity(max(1, *holders.values())), points)


def _ends(terms: list[str]) -> list[str]:
    """A request stands before or after the text pasted with it, so the middle is what gives way."""
    half = _MOST_LOOKED_UP // 2
    return terms if len(terms) <= _MOST_LOOKED_UP else terms[:half] + terms[-half:]
