"""Shortens a description at a word or sentence end, keeping the part that says when to use the skill."""

import re
from functools import lru_cache

_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<! vs)[.!?](?= |$)|[。！？]")
_SAYS_WHEN = re.compile(
    r"(?:^|(?<=[.!?;:)\-–—] )|(?<=[。！？；]))"
    r"(?:(?:(?:you |this skill )?(?:must|should|always) (?:be )?)?"
    r"(?:used?|invoked?|activated?s?|apply|load|triggers?|triggered)\b[^.;]{0,30}?"
    r"(?:\b(?:when|whenever|if|for|on|before|after|to)\b|:)"
    r"|when(?:ever)? | ?(?:当|适用|触发|用于|使用场景))"
    r"|(?<!not )(?<!n't )(?<!never )\buse (?:this |it |this skill )?when",
    re.IGNORECASE,
)
_FIRST_UNSPACED = "\u2e80"  # where the Chinese, Japanese and Korean blocks begin
_SHORTEST_OPENING = 20


def shorten(text: str, cap: int) -> str:
    """At most `cap` characters; `…` marks a sentence that was cut."""
    if len(text) <= cap:
        return text
    start, end = _when_sentence(text)
    if start == 0 or end < cap:
        return _cut(text, cap)
    opening, when = text[:start].rstrip(), text[start:]
    # The sentence stays whole if it can; else it shares the room with the opening, which says what the skill is.
    room = cap - 1 - (end - start)
    if room < _SHORTEST_OPENING:
        room = cap * 2 // 5 if room < 0 else 0
    opening = _cut(opening, room) if room else ""
    return f"{opening} {_cut(when, cap - len(opening) - 1)}" if opening else _cut(when, cap)


@lru_cache(maxsize=4096)
def _when_sentence(text: str) -> tuple[int, int]:
    if not (when := _SAYS_WHEN.search(text)):
        return 0, 0
    end = _SENTENCE_END.search(text, when.end())
    return when.start(), end.end() if end else len(text)


def _cut(text: str, cap: int) -> str:
    if len(text) <= cap:
        return text
    sentence = 0
    for match in _SENTENCE_END.finditer(text, cap * 7 // 8, cap + 1):
        sentence = match.end() if match.end() <= cap else sentence
    if sentence:
        return text[:sentence]
    space = text.rfind(" ", 0, cap)
    # Chinese and Japanese have no spaces to cut at, and nor has a long address.
    end = cap - 1 if space < cap // 2 or max(text[space:cap]) >= _FIRST_UNSPACED else space
    return text[:end].rstrip(" ,;:(-–—，、；：") + "…"
