"""The keys that every request may carry, checked the same way whether they came in a query string or as JSON."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Annotated

from openskilld.base.errors import bad_request
from openskilld.base.validation import Invalid, about, text, validated
from openskilld.engine.caller import Caller
from openskilld.settings.readers import MAX_BUDGET


def whole_number(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value):
            value = int(value)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise ValueError(f"be a whole number, {least} or more")
        return min(value, most)

    return read


def seconds(value: object) -> float:
    try:
        number = float(value) if isinstance(value, str | int | float) else math.nan
    except ValueError, OverflowError:
        number = math.nan
    if not number >= 0:
        raise ValueError("be a number of seconds, 0 or more")
    return number


SkillName = Annotated[str, text, about("The skill's name, or its folder's")]


class Request(Caller, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A route with keys of its own takes a subclass."""

    budget: Annotated[int | None, whole_number(0, MAX_BUDGET), about("The most characters in the block")] = None
    format: Annotated[str | None, text, about("The block's format")] = None
    query: Annotated[str | None, text, about("The user's message, to rank skills by")] = None
    limit: Annotated[int, whole_number(1, 1_000_000), about("The most results to give")] = 10
    agent: Annotated[str, text, about("Count what is turned off in this agent as disabled")] = ""
    max_age: Annotated[float, seconds, about("Accept a check this old while the watcher has seen nothing")] = 0

    @property
    def caller(self) -> Caller:
        return Caller(**{name: getattr(self, name) for name in Caller.__struct_fields__})


def read_request[R: Request](kind: type[R], given: Mapping[str, object]) -> R:
    try:
        return kind(**validated(kind, dict(given)))
    except Invalid as error:
        raise bad_request(str(error)) from None
