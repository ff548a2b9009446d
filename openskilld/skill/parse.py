"""Builds a `Skill` from a file's bytes."""

import re

import msgspec

from openskilld.base.errors import Unreadable
from openskilld.base.names import normal_name
from openskilld.base.text import one_line
from openskilld.skill.frontmatter import decode, normalised, read_document
from openskilld.skill.lures.find import find_lures
from openskilld.skill.model import ParseWarning, Skill
from openskilld.skill.needs import read_needs
from openskilld.skill.values import flag, is_nothing, prose

MAX_NAME = 256
_MAX_BORROWED_DESCRIPTION = 1024

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|^[ \t]*(?:#|[-=*_]{3,}$|\[?!\[)[^\n]*", re.S | re.M)
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_SAYS_WHEN = re.compile(r"(?i)use\b|when\b|trigger")


def parse_skill(content: bytes, folder_name: str, *, is_command: bool = False) -> Skill:
    """Raises `Unreadable`. A command file is named by its path alone and needs no frontmatter."""
    text = decode(content)
    document = read_document(text)
    fields, warnings = normalised(document.fields), document.warnings
    name = normal_name(("" if is_command else prose(fields.get("name"))) or one_line(folder_name))
    if not name or len(name) > MAX_NAME:
        raise Unreadable(f"the name must have 1 to {MAX_NAME} characters; set `name` in the frontmatter", 1)
    description = prose(fields.get("description"))
    if when := prose(fields.get("when-to-use")):
        description = f"{description} {when if _SAYS_WHEN.match(when) else f'Use when: {when}'}".lstrip()
    if not description:
        description = _first_paragraph(text if text.startswith("#") else document.body)
        if not description:
            raise Unreadable("there is no description and no text to take one from; add `description`", 1)
        if not is_command:
            lacking = "`description`" if document.has_frontmatter else "frontmatter"
            warnings.append(ParseWarning(f"no {lacking}; the first paragraph serves as the description", 1))
    hidden = fields.get(key := "disable-model-invocation")
    if not is_nothing(hidden) and flag(hidden) is None:
        warnings.append(ParseWarning(f"`{key}` is neither true nor false, so it counts as true", key=key))
    manual_only = not is_nothing(hidden) and flag(hidden) is not False
    needs = read_needs(fields, warnings)
    typed = typed if isinstance(typed := fields.get("description"), str) else description
    lures = find_lures(content, f"{typed}\n{when}" if when else typed)
    return Skill(name, description, msgspec.msgpack.encode(fields), needs, manual_only, tuple(warnings), lures)


def _first_paragraph(body: str) -> str:
    opening = body[:16_384]
    paragraph = _PARAGRAPH.search(_NOT_PROSE.sub("\n", opening)) or _PARAGRAPH.search(opening)
    return one_line(paragraph[0]).lstrip("#> ")[:_MAX_BORROWED_DESCRIPTION] if paragraph else ""
