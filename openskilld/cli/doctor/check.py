"""What one check found."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """An `error` means that answers fail or come from the wrong set-up; a `warning`, that they could be better."""

    check: str
    state: Literal["ok", "warning", "error"]
    detail: str
    fix: str = ""
