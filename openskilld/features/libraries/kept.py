"""Keeps what each skill's scripts need, so that neither a new catalog nor a new process reads them all again."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import is_not

from msgspec import Struct

from openskilld.base.saved_work import SavedWork
from openskilld.base.stamps import Disk, current_stamps
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.features.libraries.needs import LibraryNeeds
from openskilld.features.libraries.read import read_library_needs
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.model import Value

_MOST_KEPT = 50_000
_WORTH_SAVING = 20  # skills of one root that had to be read


class _Kept(Struct, gc=False, array_like=True):
    """Small, since a list of all skills leaves one for each."""

    digest: str
    rules: tuple[bool, bool, tuple[str, ...]]  # what its root lets be read
    configured: tuple[Value, ...]
    paths: tuple[str, ...]
    stamps: tuple[int, ...]
    needs: tuple[LibraryNeeds, ...]


_kept: dict[str, _Kept] = {}  # by path


def library_needs(
    file: SkillFile, root: Root, disk: Disk | None = None, configured: Sequence[Value] = ()
) -> list[LibraryNeeds]:
    """For each language that the skill uses. `configured` are the user's recipes for it."""
    kept, version = (
        _kept.get(file.path),
        (file.digest, (root.trusted, root.commands, root.confined_to), tuple(configured)),
    )
    is_same = kept and (kept.digest, kept.rules, kept.configured) == version
    if not (kept and is_same and tuple(current_stamps(kept.paths)) == kept.stamps):
        needs = read_library_needs(file, root, seen := Disk(), configured)
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        kept = _kept[file.path] = _Kept(*version, tuple(seen.stamps), tuple(seen.stamps.values()), tuple(needs))
    if disk:
        disk.include(zip(kept.paths, kept.stamps, strict=True))
    return list(kept.needs)


@contextlib.contextmanager
def reading_many(state: str, verdicts: Iterable[Verdict]) -> Iterator[None]:
    """Around a pass over these skills. It starts from what an earlier process saved, and saves what it adds."""
    by_root, files = defaultdict[str, list[str]](list), []
    for verdict in verdicts:
        by_root[verdict.root.path].append(verdict.file.path)
    for root, paths in by_root.items():
        saved = SavedWork(state, root, list[tuple[str, _Kept]], ("skill", "features/libraries"))
        if len(unknown := [path for path in paths if path not in _kept]) >= _WORTH_SAVING:
            earlier = dict(saved.read() or ())
            _kept.update({path: earlier[path] for path in unknown if path in earlier})
        files.append((saved, paths, list(map(_kept.get, paths))))
    yield
    for saved, paths, before in files:
        now = list(map(_kept.get, paths))
        if sum(map(is_not, now, before, strict=True)) >= _WORTH_SAVING:
            saved.write([(path, kept) for path, kept in zip(paths, now, strict=True) if kept])
