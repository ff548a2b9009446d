"""
Keeps what was parsed from a large root for the next process. That process still reads every file, and uses an entry
only for the very same content, so the cache cannot make an answer stale.
"""

from collections.abc import Iterable, Mapping

from openskilld.base.saved_work import SavedWork
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Found

_WORTH_KEEPING = 200  # files that had to be parsed


class ParseCache:
    def __init__(self, state: str, root: Root) -> None:
        self._saved = SavedWork(state, (root.path, root.commands), list[SkillFile], ("skill", "discovery"))

    def read(self) -> dict[str, Found]:
        return {each.path: Found(_with_one_path(each), "") for each in self._saved.read() or ()}

    def update(self, earlier: Mapping[str, Found], found: Iterable[Found]) -> None:
        """`earlier` is what `read` gave."""
        files = [each.file for each in found if each.file.skill]
        if sum([each.path not in earlier or earlier[each.path].file is not each for each in files]) >= _WORTH_KEEPING:
            self._saved.write(files)


def _with_one_path(file: SkillFile) -> SkillFile:
    if file.real_path == file.path:
        file.real_path = file.path  # one string in memory, as after a walk
    return file
