"""
What the index holds for one skill: each of its terms, with a level that says how much the skill is about it.

A level is BM25's saturated term frequency, worked out here against fixed typical lengths. Tantivy's own BM25 would
use statistics of the whole index, so a score would depend on whatever else happened to be stored there.
"""

from collections import Counter
from itertools import chain

from openskilld.features.search.disclaimers import without_disclaimers
from openskilld.features.search.source import IndexEntry
from openskilld.features.search.spelling import spellings
from openskilld.features.search.words import characters, pairs, stems, words

HEAD, BODY = "h", "b"  # the head is the name, the description and the tags
LEVELS = 9

_TYPICAL_HEAD, _TYPICAL_BODY = 30, 800  # words
_OPENING = 200  # words of a body that are indexed in pairs too
_LONGEST_BODY = 100_000


def postings(entry: IndexEntry, body: str) -> list[str]:
    """Each is `TERM:` followed by the part that holds the term and its level there, or else a spelling."""
    texts = (entry.name, without_disclaimers(entry.description), entry.tags)
    spelt = [words(text) for text in texts]
    name, description, tags = map(stems, spelt)
    head = name * 2 + description + tags
    text = stems(words(without_disclaimers(body[:_LONGEST_BODY])))
    return [
        *_levelled(
            HEAD, head + pairs(name) * 2 + pairs(description) + characters("".join(texts)), len(head) / _TYPICAL_HEAD
        ),
        *_levelled(BODY, text + pairs(text[:_OPENING]), len(text) / _TYPICAL_BODY),
        *spellings(chain(*spelt)),
    ]


def _levelled(part: str, terms: list[str], length: float) -> list[str]:
    counts, half = Counter(terms), 1.2 * (0.25 + 0.75 * length)
    marks = {count: f":{part}{max(1, round(LEVELS * count / (count + half)))}" for count in set(counts.values())}
    return [term + marks[count] for term, count in counts.items()]
