"""Reads what a skill declares for Python. Only a name, extras, versions and a marker ever pass."""

import os
import re
import tomllib
from collections.abc import Iterable

from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from openskilld.base.text import one_line, without_credentials
from openskilld.features.libraries.folder import SkillFolder
from openskilld.features.libraries.known import PYTHON_PACKAGES
from openskilld.features.libraries.needs import Library, Remark, table_in

_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|txt|toml|py)$", re.IGNORECASE)
_INLINE = re.compile(r"^# /// script[ \t]*\n((?:#(?: .*)?\n){0,500}?)# ///[ \t]*$", re.MULTILINE)
# A marker's quotes and `===` may hold anything, such as a new line with an option on it.
_PLAIN = re.compile(r'(?!.* -)[\w.,;()\[\]<>=!~*+" -]+', re.ASCII)
_INCLUDE = re.compile(r"(?:-r\s*|--requirement[=\s]+)(\S+)")
OTHER_INDEX = re.compile(r"(?:^|\s)(?:-[if]|--(?:extra-index-url|index-url|index|default-index|find-links|no-index)\b)")


def plain_requirement(text: str) -> Requirement | None:
    """None for an option, a URL, a path or anything else that is no package of the user's own index."""
    try:
        requirement = Requirement(text) if len(text) <= 300 else None
    except InvalidRequirement, RecursionError:
        return None
    if not requirement or _ARCHIVE.search(requirement.name) or not _PLAIN.fullmatch(str(requirement)):
        return None
    requirement.name = canonicalize_name(requirement.name)
    return requirement


class Manifests(Struct):
    folder: SkillFolder
    declared: list[Library] = []
    doubtful: list[Library] = []  # meant for another index, so that a namesake in ours may be a stranger's
    versions: set[str] = set()
    remarks: list[Remark] = []
    _read: set[str] = set()

    def read_inline(self, file: str, source: str) -> None:
        """PEP 723."""
        if block := _INLINE.search(source):
            line = source.count("\n", 0, block.start()) + 1
            table = self._toml(re.sub(r"(?m)^# ?", "", block[1]), file, line)
            self._project(table, table, file, line)

    def read_pyproject(self, file: str) -> None:
        table = self._toml(self.folder.text(file), file, 1)
        self._project(
            table_in(table, "project") or _from_poetry(table_in(table_in(table, "tool"), "poetry")), table, file, 1
        )

    def read_requirements(self, file: str) -> None:
        if file in self._read:
            return
        self._read.add(file)
        lines = [re.sub(r"(^|\s)#.*", "", line).strip(" \t\\") for line in self.folder.text(file).split("\n")]
        elsewhere = any(OTHER_INDEX.match(line) for line in lines)
        for number, line in enumerate(lines, 1):
            included = (match := _INCLUDE.fullmatch(line)) and os.path.join(os.path.dirname(file), match[1])
            if included and os.path.normpath(included) in self.folder.files and len(self._read) < 20:
                self.read_requirements(os.path.normpath(included))
            elif text := line.partition("--hash")[0].strip():
                self.add(text, file, number, elsewhere)

    def add(self, text: str, file: str, line: int, elsewhere: bool = False, declared: bool = True) -> None:
        if not (requirement := plain_requirement(text)):
            shown = one_line(without_credentials(text))[:100]
            self.remarks.append(Remark(file, line, f"`{shown}` is left out: only names and versions are installed"))
            return
        try:
            # Which Python it will be is not known yet, so uv is left to judge a marker that asks.
            if requirement.marker and "python" not in str(requirement.marker):
                if not requirement.marker.evaluate():
                    return
                requirement.marker = None
        except ValueError, KeyError:
            self.remarks.append(Remark(file, line, f"the marker of {requirement.name} cannot be read"))
            return
        library = Library(requirement.name, str(requirement), file, line, declared=declared, listed=True)
        (self.doubtful if elsewhere and library.name not in PYTHON_PACKAGES else self.declared).append(library)

    def _project(self, project: dict[str, object], whole: dict[str, object], file: str, line: int) -> None:
        uv = table_in(table_in(whole, "tool"), "uv")
        elsewhere = not uv.keys().isdisjoint(("index", "index-url", "extra-index-url", "find-links"))
        sourced = set(map(canonicalize_name, table_in(uv, "sources")))
        if elsewhere or sourced:
            self.remarks.append(Remark(file, line, "the indexes and sources under `tool.uv` are not used"))
        for text in _texts(project.get("dependencies")):
            requirement = plain_requirement(text)
            self.add(text, file, line, elsewhere or (requirement is not None and requirement.name in sourced))
        if version := project.get("requires-python"):
            try:
                self.versions.update(map(str, SpecifierSet(str(version))))
            except InvalidSpecifier:
                self.remarks.append(Remark(file, line, "`requires-python` cannot be read; write it as `>=3.12`"))

    def _toml(self, text: str, file: str, line: int) -> dict[str, object]:
        try:
            return tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.remarks.append(Remark(file, line, f"its dependencies cannot be read: {one_line(str(error))[:100]}"))
            return {}


def _from_poetry(poetry: dict[str, object]) -> dict[str, object]:
    """Its table of dependencies as `[project]` would give it."""
    versions = {}
    for name, given in table_in(poetry, "dependencies").items():
        details = given if isinstance(given, dict) else {"version": given}
        if not details.get("optional"):
            extras = f"[{','.join(_texts(details['extras']))}]" if details.get("extras") else ""
            is_plain = details.keys().isdisjoint(("git", "path", "url", "source"))
            versions[name + extras] = _specifier(str(details.get("version", "*"))) if is_plain else " @ elsewhere"
    python = versions.pop("python", "")
    return {"requires-python": python, "dependencies": [name + text for name, text in versions.items()]}


def _specifier(constraint: str) -> str:
    if not (match := re.fullmatch(r"([~^])\s*((\d+)(\.\d+)?[\w.]*)", constraint)):
        return "" if constraint == "*" else f"=={constraint}" if constraint[:1].isdigit() else constraint
    kept = match[3] if match[1] == "^" and match[3] != "0" else match[3] + (match[4] or "")
    return f">={match[2]},=={kept}.*"


def _texts(value: object) -> Iterable[str]:
    return map(str, value) if isinstance(value, list) else [str(value)] if value else []
