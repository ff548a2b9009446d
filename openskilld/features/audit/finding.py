"""One thing to say about a line of a skill."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


class Finding(NamedTuple):
    line: int  # from 1
    severity: Severity
    rule: str
    message: str
    file: str = ""  # relative to the skill's folder, where more than one file is looked at
    scanner: str = ""  # the outside scanner that it came from
    mark: str = ""  # of a lure, which `approve` can release


def error(line: int, rule: str, message: str) -> Finding:
    return Finding(line, "error", rule, message)


def warning(line: int, rule: str, message: str) -> Finding:
    return Finding(line, "warning", rule, message)


def note(line: int, rule: str, message: str) -> Finding:
    return Finding(line, "note", rule, message)
