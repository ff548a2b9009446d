"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """An `error` means that answers fail or come from the wrong set-up; a `warning`, that they could be better."""

    check: str
    state: Literal["ok", "warning", "error"]
    detail: str
    fix: str = ""
