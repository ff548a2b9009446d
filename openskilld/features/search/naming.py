"""Finds the skills that a message asks for by name, and those that it turns down by name."""

import re
from collections.abc import Container, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.search.question import searchable
from openskilld.features.search.words import PLAIN, stems, words
from openskilld.pipeline.verdict import Verdict

_WORD = r"[^\W\u3040-\u9fff\uac00-\ud7a3]+"  # a name may stand right next to Chinese, Japanese or Korean text
_TOKEN = re.compile(rf"{_WORD}(?:[-:.]{_WORD})*|[\u3040-\u9fff\uac00-\ud7a3]+")
_BEFORE_COMMAND = re.compile(r"(?:^|[^a-z0-9_/.~<*}-])/$")
_IN_PATH = re.compile(r"/[\w.]")
_BEFORE_REFUSED = re.compile(
    r"\b(?:not|(?:do not|don['’]t|never|without|instead of|rather than)(?: use| using| run)?)(?: the)? \W?$"
)
# "I just ran /build, so what now?" and "pdf-tools is showing an error" report on a skill, and may need another.
_BEFORE_REPORTED = re.compile(r"\b(?:i|we|i['’]ve|just|already|have) (?:used|ran|finished|completed)(?: \S+ and)? \W?$")
_AFTER_REPORTED = re.compile(r"\W? (?:is|was|keeps) \w+ing\b")
_NEXT_WORD = re.compile(r" ([a-z]+)")
_AROUND = 60  # characters
_MOST_WORDS = 6
_SHORT_MESSAGE = 200  # characters; in a longer one, the words of some name are bound to meet by chance
_LONGEST_TEXT = 20_000


class _Way(Enum):
    AS_COMMAND = "/release-notes"
    AS_NAME = "release-notes, or: the pdf skill"
    IN_WORDS = "release notes"
    REFUSED = "not release-notes"


class Named(NamedTuple):
    asked: set[str]  # in the clearest way that the message uses
    refused: set[str]


def named_in(catalog: Catalog, message: str) -> Named:
    text = message.lower()
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
    found: dict[_Way, set[str]] = {way: set() for way in _Way}
    for name, start, end in _mentions(text, searchable(catalog), _by_spelling(catalog)):
        way = _way(text[max(0, start - _AROUND) : start], text[start:end], text[end : end + _AROUND])
        if way:
            found[way].add(name)
    in_words = found[_Way.IN_WORDS] if len(text) <= _SHORT_MESSAGE else set()
    return Named(found[_Way.AS_COMMAND] or found[_Way.AS_NAME] or in_words, found[_Way.REFUSED])


def _way(before: str, written: str, after: str) -> _Way | None:
    if _IN_PATH.match(after) or _BEFORE_REPORTED.search(before) or _AFTER_REPORTED.match(after):
        return None
    way = None
    if before.endswith("/"):
        way = _Way.AS_COMMAND if _BEFORE_COMMAND.search(before) else None
    elif re.search(r"\bthe \W?$", before) and re.match(r"\W? skill\b", after):
        way = _Way.AS_NAME
    elif " " not in written:
        way = _Way.AS_NAME if "-" in _dashed(written) else None
    elif _says_something(written) and not ((following := _NEXT_WORD.match(after)) and _says_something(following[1])):
        # "Release notes template" is about something else, and "ship it" is just talk.
        way = _Way.IN_WORDS
    return _Way.REFUSED if way and _BEFORE_REFUSED.search(before) else way


def _says_something(text: str) -> bool:
    return not PLAIN.issuperset(stems(words(text)))


def _dashed(text: str) -> str:
    return text.replace("_", "-").replace(":", "-").replace(".", "-").replace(" ", "-")


@per_verdicts
def _by_spelling(catalog: Catalog) -> dict[str, str]:
    """The few names that are not in lower case with dashes, by that form."""
    skills = searchable(catalog)
    return {_dashed(each.name.lower()): each.name for each in catalog.where(_is_spelt_otherwise) if each.name in skills}


def _is_spelt_otherwise(verdict: Verdict) -> bool:
    return _dashed(verdict.name.lower()) != verdict.name


def _mentions(text: str, names: Container[str], spellings: Mapping[str, str]) -> Iterator[tuple[str, int, int]]:
    """A name within a longer one does not count."""
    spans, plain, reached = [token.span() for token in _TOKEN.finditer(text)], _dashed(text), 0
    for index, (start, _) in enumerate(spans):
        if start >= reached:
            for _, end in reversed(spans[index : index + _MOST_WORDS]):
                written, dashed = text[start:end], plain[start:end]
                if name := written if written in names else dashed if dashed in names else spellings.get(dashed):
                    yield name, start, end
                    reached = end
                    break
