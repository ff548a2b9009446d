"""Finds the files that a skill's text points to."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from openskilld.base.text import with_lines

_FENCE = re.compile(r"\n[ \t>]*(`{3,}+(?![^\n]*`)|~{3,}+)")
_LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^\s()<>]{1,300})(?=[\s)]))")
_NOT_A_FILE = re.compile(r"^[/~]|[:{}$*…]|^www\.|\.\.\.")
_IN_OWN_FOLDER = re.compile(r"\{(?:baseDir|CLAUDE_SKILL_DIR)\}\"?/([\w./-]++)(?![*{<$\[])")
_USUAL_FOLDERS = ("scripts", "references", "assets")
# One pattern each: a search for a fixed word is much quicker than one for alternatives.
_IN_USUAL_FOLDERS = [re.compile(rf"{each}/[\w./-]{{1,200}}\.\w{{1,5}}\b(?![/*-]|\.\w)") for each in _USUAL_FOLDERS]
_STARTS_A_PATH = re.compile(r"[\s`\"'](?:\./)?\Z")


def referenced_files(text: str) -> dict[str, int]:
    """Each path, relative to the skill's folder, with the line that first names it."""
    found = [(match.start(), match[1].rstrip(".")) for match in _IN_OWN_FOLDER.finditer(text)]
    for pattern in _IN_USUAL_FOLDERS:
        mentions = ((match.start(), match[0]) for match in pattern.finditer(text))
        found += [(at, path) for at, path in mentions if _STARTS_A_PATH.search(text, max(0, at - 3), at)]
    first_lines: dict[str, int] = {}
    for line, path in with_lines(text, [*found, *_links(text)]):
        first_lines.setdefault(path.removeprefix("./"), line)
    return first_lines


def _links(text: str) -> Iterator[tuple[int, str]]:
    """Links in code are examples, or no links at all: `handlers[name](event.data)`."""
    for start, end in _prose(text) if "](" in text else ():
        for link in _LINK.finditer(text, start, end):
            path = unquote((link[1] or link[2]).partition("#")[0].partition("?")[0])
            line_so_far = text[max(start, link.start() - 1000) : link.start()].rpartition("\n")[2]
            if ("." in path or "/" in path) and not _NOT_A_FILE.search(path) and line_so_far.count("`") % 2 == 0:
                yield link.start(), path


def _prose(text: str) -> Iterator[tuple[int, int]]:
    """The stretches outside fenced code."""
    start, opened = 0, ""
    for fence in _FENCE.finditer(text):
        if not opened:
            yield start, fence.start()
            opened = fence[1]
        elif fence[1].startswith(opened):
            start, opened = fence.end(), ""
    if not opened:
        yield start, len(text)
