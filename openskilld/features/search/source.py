"""A skill as it is handed to whatever indexes it, in this process or another."""

import hashlib
from typing import NamedTuple

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import read_regular
from openskilld.skill.frontmatter import decode, read_document


class IndexEntry(NamedTuple):
    key: str  # differs whenever the terms could
    name: str
    description: str
    tags: str
    real_path: str
    digest: str


def read_body(entry: IndexEntry) -> str | None:
    """None if the file is no longer the version that the entry stands for."""
    try:
        content, _ = read_regular(entry.real_path)
    except OSError, Unreadable:
        return None
    return read_document(decode(content)).body if hashlib.sha256(content).hexdigest().startswith(entry.digest) else None
