"""Splits text into the words that are indexed and looked up, the same way for skills and for messages."""

import re
import unicodedata
from itertools import pairwise

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from openskilld.base.lexicon import PLAIN_WORDS, STOP_WORDS

_UNSPACED = re.compile("[\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f]+")
_CHINESE = re.compile("[\u4e00-\u9fff]")
# The stemmer leaves the ending on "PDFs" and "GPUs".
_ACRONYM_PLURAL = re.compile(r"s\b(?<=\b[b-df-hj-np-tv-z]{2}[b-df-hj-np-z]s)")
_LONGEST_WORD = 40
_PAIR_REACH = 3

_SPLITTER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(_LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(list(STOP_WORDS)))
    .build()
)
_STEMMER = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build()


def words(text: str) -> list[str]:
    """In lower case, without accents or stop words. Scripts with no spaces give each two neighbouring characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        text = _UNSPACED.sub(_in_twos, text)
    return _SPLITTER.analyze(text)


def characters(text: str) -> list[str]:
    """The Chinese characters, each of which can be a word by itself."""
    return [] if text.isascii() else _CHINESE.findall(text)


def stems(words: list[str]) -> list[str]:
    """One for each word."""
    return _STEMMER.analyze(_ACRONYM_PLURAL.sub("", " ".join(words)))


def pairs(stems: list[str]) -> list[str]:
    """Terms for words that stand near each other, in either order: "rotate the scanned pages" meets "page rotation"."""
    return [
        f"{one}_{other}" if one < other else f"{other}_{one}"
        for gap in range(1, _PAIR_REACH + 1)
        for one, other in zip(stems, stems[gap:], strict=False)
        if one != other
    ]


def _in_twos(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


PLAIN = frozenset(stems(words(PLAIN_WORDS)))
