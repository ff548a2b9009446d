"""Reads the config's values, which YAML leaves as the text that was typed."""

import re
from typing import Annotated

from openskilld.base.names import normal_name
from openskilld.base.text import one_line
from openskilld.base.validation import mapping
from openskilld.skill.values import flag, words

MAX_BUDGET = 100_000_000
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("be text")
    return value


def switch(value: object) -> bool:
    if (result := flag(value) if isinstance(value, str) else None) is None:
        raise ValueError("be true or false")
    return result


def _names(value: object) -> frozenset[str]:
    return frozenset(map(normal_name, map(_text, value) if isinstance(value, list) else words(_text(value))))


def _variables(value: object) -> dict[str, str]:
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in mapping(value)):
        raise ValueError("map variable names to values, as in `GH_HOST: example.com`")
    return {name: _text(item) for name, item in mapping(value).items()}


def allow_list(value: object) -> frozenset[str]:
    if value == "":
        raise ValueError("not be empty: write [] for no skills, or leave it out for all")
    return _names(value)


def folder(value: object) -> str:
    if not _text(value):
        raise ValueError("name a folder")
    return _text(value)


def characters(value: object) -> int:
    if not isinstance(value, str) or not re.fullmatch(r"\d{1,9}|\d{1,3}(?:[,_]\d{3}){1,2}", value.strip()):
        raise ValueError("be a whole number of characters, 0 or more")
    return min(int(re.sub(r"\D", "", value)), MAX_BUDGET)


def seconds(value: object) -> int:
    if not (match := re.fullmatch(r"(\d{1,6}) ?([smhd])", _text(value).strip())):
        raise ValueError("be a time such as 30m, 6h or 1d")
    return int(match[1]) * _UNITS[match[2]]


def size(value: object) -> int:
    if not (match := re.fullmatch(r"0|(\d{1,6}(?:\.\d{1,3})?) ?([KMGT])(?:I?B)?", _text(value).strip().upper())):
        raise ValueError("be a size such as 500 MB or 2 GB")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2])) if match[1] else 0


Text = Annotated[str, _text]
Line = Annotated[str, lambda value: one_line(_text(value))]
Flag = Annotated[bool, switch]
Names = Annotated[frozenset[str], _names]
Variables = Annotated[dict[str, str], _variables]
