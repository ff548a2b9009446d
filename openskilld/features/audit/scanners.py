"""Outside scanners, which plugins supply. They are slow or cost money, so each result is kept by content."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, get_args

import msgspec

from openskilld.base.files import write_atomically
from openskilld.base.places import Places
from openskilld.base.stamps import stamp_at
from openskilld.base.text import one_line, without_credentials
from openskilld.engine.settings import Settings
from openskilld.features.audit.facts import Facts
from openskilld.features.audit.finding import Finding, Severity


class Scanner(NamedTuple):
    name: str
    scan: Callable[[str], Iterable[Finding]]  # given a skill's folder, or the path of a skill that is one file
    revision: str = ""  # results are kept until the skill or this changes


class Scanners:
    def __init__(self, places: Places, settings: Settings, rescan: bool = False) -> None:
        self._cache = os.path.join(places.cache, "scans")
        self._rescan = rescan
        self.scanners: list[tuple[Scanner, str]] = [
            # A plugin's origin is its file or its release, so an edit or an upgrade scans afresh.
            (scanner, f"{each.plugin.origin} {stamp_at(each.plugin.origin)}")
            for each in settings.plugins.implementations("skill_scanners")
            for scanner in each.items(_checked_scanner, settings=settings.config.settings)
        ]
        self.failures = [f"Plugin {each.name} failed ({each.error})." for each in settings.plugins.failures()]

    def findings(self, facts: Facts) -> list[Finding]:
        return [finding for scanner, origin in self.scanners for finding in self._scan(scanner, origin, facts)]

    def _scan(self, scanner: Scanner, origin: str, facts: Facts) -> list[Finding]:
        key = hashlib.sha256(ascii((origin, scanner.name, scanner.revision, facts.digest)).encode()).hexdigest()
        path = os.path.join(self._cache, f"{key}.json")
        if facts.digest and not self._rescan:
            with contextlib.suppress(OSError, msgspec.MsgspecError), open(path, "rb") as file:
                return msgspec.json.decode(file.read(), type=list[Finding])
        try:
            found = [_checked(finding, scanner, facts) for finding in scanner.scan(facts.place) or ()]
        except (Exception, SystemExit) as error:
            cause = _plain(f"{type(error).__name__}: {error}")
            self.failures.append(f"The scanner {scanner.name} failed on {facts.name} ({cause}).")
            return [Finding(1, "warning", "scanner-failed", cause, os.path.basename(facts.path), scanner.name)]
        if facts.digest:
            with contextlib.suppress(OSError):
                write_atomically(path, msgspec.json.encode(found))
        return found


def _checked_scanner(scanner: object) -> Scanner:
    if not isinstance(scanner, Scanner):
        raise TypeError("`skill_scanners` must give Scanner objects")
    return scanner


def _checked(finding: object, scanner: Scanner, facts: Facts) -> Finding:
    if not isinstance(finding, Finding) or finding.severity not in get_args(Severity):
        raise TypeError("a scanner must give Finding objects whose severity is error, warning or note")
    file = one_line(finding.file) or os.path.basename(facts.path)
    line, rule, message = max(1, int(finding.line)), _plain(finding.rule), _plain(finding.message)
    return Finding(line, finding.severity, rule, message, file, scanner.name)


def _plain(text: str) -> str:
    return without_credentials(one_line(text))[:500]
