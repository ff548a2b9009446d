"""Finds text in tag characters, which a model reads and a person does not see."""

import re
from collections.abc import Iterator

_TAGS = re.compile("[\U000e0000-\U000e007f]+")
_REGION_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f")
_MOST_FLAGS = 5  # more kinds than this could spell a message


def matches(text: str) -> Iterator[tuple[int, str]]:
    if len(set(_REGION_FLAG.findall(text))) <= _MOST_FLAGS:
        text = _REGION_FLAG.sub(lambda flag: " " * len(flag[0]), text)
    runs = list(_TAGS.finditer(text))
    hidden = "".join(chr(ord(tag) - 0xE0000) for run in runs for tag in run[0])
    if len(spelt := "".join(filter(str.isprintable, hidden))) > 1:
        yield runs[0].start(), f"hidden: {spelt}"
