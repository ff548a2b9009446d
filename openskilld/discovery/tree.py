"""The skill files of one root, kept current. A file costs each check one `stat`, unless a watch vouches for it."""

import errno
import os
import weakref
from bisect import insort
from collections.abc import Callable, Iterable
from itertools import compress
from operator import methodcaller, ne
from typing import TYPE_CHECKING

from msgspec import Struct

from openskilld.base.stamps import UNSETTLED, Checked, current_stamps, identity
from openskilld.discovery.file import SkillFile, read_skill_file
from openskilld.discovery.parse_cache import ParseCache
from openskilld.discovery.root import Root
from openskilld.discovery.walk import MAX_FOLDERS, MAX_SKILLS, Found, Walk, order_of

if TYPE_CHECKING:
    from openskilld.discovery.barrier import Barrier, Seen, Watches

_WATCHES_A_TURN = 200  # then requests get the lock
_MOST_FORGOTTEN = 50  # folders at once; past that it is quicker to begin again


class Scan(Struct, frozen=True):
    files: tuple[SkillFile, ...] = ()
    warnings: tuple[str, ...] = ()


class Tree(Checked[Scan]):
    def __init__(self, root: Root, on_change: Callable[[], None], cache: ParseCache | None = None) -> None:
        super().__init__()
        self.root = root
        self._on_change = on_change
        self._cache = cache  # until the first walk
        self._value = Scan()
        self.real_path = ""
        self._inode: tuple[int, int] | None = None
        self._found: dict[str, Found] = {}
        self._folders: list[str] = []  # those listed that no link leads to, each after its parent
        self.stamps: dict[str, int] = {}
        self._unvouched: dict[str, bytes] = {}  # the paths that a check must stat, encoded once
        self._watches: Watches | None = None
        self._all_watched = False
        self._plain = False  # as the last walk says

    @property
    def latest(self) -> Scan:
        """As of the last check."""
        return self._value

    def watch(self, barrier: Barrier) -> bool:
        """
        Has `barrier` vouch for all that it can: not for links, nor for the way to the root.
        False on a file system that is not local. Raises `OSError` when watches run out; checks stay right.
        """
        with self._lock:
            if self._watches is None:
                self._watches = barrier.watches(self.real_path)
                self._closer = weakref.finalize(self, self._watches.close)
            watches, stamps = self._watches, self.stamps
            if self._all_watched or not watches.is_local:
                return watches.is_local
            # Folders first: a file's watch says nothing of a folder above it being renamed or locked.
            wanted = [*self._folders, *filter(self._is_plain_file, self._unvouched)] if self._folders else []
            wanted = [path for path in wanted if path in self._unvouched]
            self._all_watched = True
        for start in range(0, len(wanted), _WATCHES_A_TURN):
            with self._lock:
                if self._watches is not watches or self.stamps is not stamps:
                    break  # it was walked again, which has asked for another turn
                self._all_watched &= self._vouch_for(wanted[start : start + _WATCHES_A_TURN], watches)
        return True

    def _is_plain_file(self, path: str) -> bool:
        found = self._found.get(path)
        return found is not None and found.location == found.file.real_path == self._real(path)

    def _real(self, path: str) -> str:
        return self.real_path + path[len(self.root.path) :]

    def _vouch_for(self, paths: list[str], watches: Watches) -> bool:
        """Whether it now does for all of them."""
        paths = [path for path in paths if path not in self._found or self._is_plain_file(path)]
        for path in paths:
            if path not in watches.numbers:
                try:
                    watches.add(path, self._real(path), is_folder=path not in self._found)
                except OSError as error:
                    if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                        self._all_watched = False
                        raise
        # A stamp that still holds once the watch is in place shows that nothing slipped in between.
        for path, stamp in zip(paths, current_stamps(paths), strict=True):
            if stamp == self.stamps[path] and path in watches.numbers:
                self._unvouched.pop(path, None)
        return not any(path in self._unvouched for path in paths)

    def _check(self) -> Scan:
        # A folder above the root can be moved, and a link to it mended, without changing any stamp.
        real_path = self.root.read_from or os.path.realpath(self.root.path)
        reshaped = {self.root.path} if real_path != self.real_path else set()
        if self._watches:
            # By a change above it, another folder may have taken the root's place.
            moved = bool(reshaped) or identity(real_path) != self._inode
            reshaped = self._take_in(self._watches, self._watches.take(), moved=moved)
        paths = self._unvouched
        current, recorded = current_stamps(paths.values()), list(map(self.stamps.__getitem__, paths))
        if current == recorded and not reshaped:
            return self._value
        changed = list(compress(paths, map(ne, current, recorded, strict=True)))
        self._all_watched = False
        warnings = self._value.warnings
        if (reshaped or not all(map(self._reread, changed))) and not self._walk_below({*reshaped, *changed}):
            warnings = self._walk(real_path, changed)
        scan = Scan(tuple([found.file for found in self._found.values()]), warnings)
        if scan == self._value:
            return self._value
        self._on_change()
        return scan

    def _take_in(self, watches: Watches, seen: Seen, *, moved: bool) -> set[str]:
        """Stops vouching for what has changed. Gives the places that must be walked again."""
        entries = [path for path, is_folder in seen.entries.items() if is_folder or self._may_be_skill(path)]
        folders = [*entries, *(path for path in seen.paths if path not in self._found)]
        if moved or seen.everything or len(folders) > _MOST_FORGOTTEN:
            self._stop_watching()
            return {self.root.path}
        if folders:
            below = tuple(f"{folder}/" for folder in folders)
            self._doubt([path for path in watches.numbers if f"{path}/".startswith(below)], watches)
        if files := [path for path in seen.paths if path in self._found]:
            self._doubt(files, watches)
            # The event is believed over the stamp, which a write through a mapping may have left as it was.
            self.stamps.update(dict.fromkeys(files, UNSETTLED))
        return set(folders)

    def _may_be_skill(self, path: str) -> bool:
        """Any other file in a listed folder is nothing to us."""
        named = path.endswith(".md") if self.root.commands else path.lower().endswith("/skill.md")
        return named or path in self.stamps or os.path.islink(path)

    def _doubt(self, paths: Iterable[str], watches: Watches) -> None:
        watches.drop(paths)
        self._unvouched.update({path: os.fsencode(path) for path in paths if path in self.stamps})

    def _stop_watching(self) -> None:
        if self._watches:
            self._doubt(list(self._watches.numbers), self._watches)
            self._closer()
            self._watches = None
            self._on_change()  # so that it is watched anew

    def _walk(self, real_path: str, changed: list[str]) -> tuple[str, ...]:
        unchanged = self.stamps.copy()
        for path in changed:
            del unchanged[path]
        if not self._watches:  # or a swap since the check would go unseen, with the watches left on the old folder
            self._inode = identity(real_path)
        cache, self._cache = self._cache, None
        walk = Walk(self.root, real_path, cache.read() if cache else self._found, unchanged).run()
        if cache:
            cache.update(walk.earlier, walk.found.values())
        earlier, self.real_path = self.stamps, real_path
        self._found, self.stamps, self._folders = walk.found, walk.stamps, walk.folders
        self._plain = walk.plain and not self.root.commands and self.root.only is None
        vouched: set[str] = set()
        if watches := self._watches:
            # A folder's watch has seen all that its new stamp shows, and what it saw after `take` is still to come.
            kept = {*walk.folders, *(path for path in walk.found if earlier.get(path) == walk.stamps[path])}
            watches.drop(watches.numbers.keys() - kept)
            vouched = watches.numbers.keys() - self._unvouched.keys()
        self._unvouched = {path: os.fsencode(path) for path in walk.stamps if path not in vouched}
        return tuple(walk.warnings)

    def _walk_below(self, changed: set[str]) -> bool:
        """Walks only the root's entries that hold these paths. False where a whole walk might give more."""
        top = self.root.path
        if not self._plain or top in changed or len(changed) > _MOST_FORGOTTEN:
            return False
        names = {path[len(top) + 1 :].partition("/")[0] for path in changed}
        entries = {f"{top}/{name}" for name in names}
        below = tuple(f"{entry}/" for entry in entries)
        gone = {*entries, *filter(methodcaller("startswith", below), self.stamps)}
        if len(gone) > _MOST_FORGOTTEN:
            return False
        walk = Walk(self.root, self.real_path, self._found, {}).run_below(names)
        too_many = (
            len(self._folders) + len(walk.folders) >= MAX_FOLDERS or len(self._found) + len(walk.found) >= MAX_SKILLS
        )
        if not walk.plain or too_many or len(walk.stamps) > _MOST_FORGOTTEN:
            return False
        if self._watches:
            self._watches.drop(gone)
        found, self.stamps = self._found, self.stamps.copy()
        for path in gone:
            for table in (found, self.stamps, self._unvouched):
                table.pop(path, None)
        paths = list(found)
        for path in walk.found:
            insort(paths, path, key=order_of)
        found |= walk.found
        self._found = dict(zip(paths, map(found.__getitem__, paths), strict=True))
        self._folders = [path for path in self._folders if path not in gone] + walk.folders
        self.stamps |= walk.stamps
        self._unvouched |= {path: os.fsencode(path) for path in walk.stamps}
        return True

    def _reread(self, path: str) -> bool:
        """Takes in a plain edit without walking the root. False when the change may be more than that."""
        found = self._found.get(path)
        if not found or not found.location:
            return False
        if os.path.realpath(os.path.dirname(path)) != os.path.dirname(found.location):
            return False
        read = read_skill_file(self.root, path, found.location, found.file.folder_name, found.file)
        if read:
            self._found[path], self.stamps[path] = Found(read[0], found.location), read[1]
            if self._watches:
                self._watches.drop([path])  # it may be another inode by now
        return read is not None
