"""Skill names and shell-style patterns of them."""

import fnmatch
import re
from collections.abc import Iterable

from openskilld.base.names import name_key, normal_name


def is_glob(word: str) -> bool:
    return not {"*", "?", "["}.isdisjoint(word)


class Globs:
    """A word always matches itself. `loose` also takes look-alikes, and is for finding or refusing, not granting."""

    def __init__(self, words: Iterable[str], *, loose: bool = False) -> None:
        self._key = name_key if loose else normal_name
        self._exact = frozenset(map(self._key, words))
        patterns = [fnmatch.translate(word) for word in self._exact if is_glob(word)]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def __contains__(self, name: str) -> bool:
        if not self._exact:
            return False
        name = self._key(name)
        return name in self._exact or (self._pattern is not None and self._pattern.match(name) is not None)
