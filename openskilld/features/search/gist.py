"""The two texts that stand for a skill's meaning: what it says that it does, and when it says to use it."""

import re

from openskilld.features.search.disclaimers import without_disclaimers
from openskilld.features.search.source import IndexEntry

_WHEN = re.compile(r"(?ms)^#+ *(?:when to use|use this skill when|use when|use cases|triggers)[^\n]*\n(.*?)(?=^#|\Z)")
_NOT_PROSE = re.compile(r"(?s)```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|https?://\S+|[#*`|>_=\[\]-]+")
_LOOKED_AT = 20_000  # characters of a body
_LONGEST = 1000  # more than a model is given
_SHORTEST_WHEN, _SHORTEST_OPENING = 150, 40


def gist(entry: IndexEntry, body: str) -> tuple[str, str]:
    """The second is the body's opening where it has no such section, or else the description without the name."""
    name, body = re.sub(r"[-_:]", " ", entry.name), without_disclaimers(body[:_LOOKED_AT])
    description = without_disclaimers(entry.description)[:_LONGEST]
    head = f"{name}: {description}"
    if (section := _WHEN.search(body)) and len(when := _prose(section[1])) > _SHORTEST_WHEN:
        return head, f"{name}: {when}"
    return head, opening if len(opening := _prose(body)) > _SHORTEST_OPENING else description


def _prose(markdown: str) -> str:
    return " ".join(_NOT_PROSE.sub(" ", markdown).split())[:_LONGEST]
