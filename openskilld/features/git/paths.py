"""The paths of a repository's files, and which of them belong to a skill. The top folder is the empty path."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def last_part(path: str) -> str:
    return path.rpartition("/")[2]


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def relative(path: str, folder: str) -> str:
    """For a path inside `folder`. Empty for the folder itself."""
    return path.removeprefix(folder).lstrip("/")


def is_inside(path: str, folder: str) -> bool:
    """A folder is inside itself."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def ancestors(path: str) -> Iterator[str]:
    """Nearest first, without the top."""
    while path := parent(path):
        yield path


def is_skill_file(path: str) -> bool:
    return f"/{path[-9:]}".lower().endswith("/skill.md")


class FileTree:
    """`links` maps each link to the path where it ends, or to None if it leads out or nowhere."""

    def __init__(self, paths: Iterable[str], links: Mapping[str, str | None]) -> None:
        self.paths = sorted(paths)
        self.links = links

    @cached_property
    def skill_folders(self) -> set[str]:
        return {parent(path) for path in self.paths if is_skill_file(path)}

    def below(self, folder: str) -> list[str]:
        if not folder:
            return self.paths
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]

    def at(self, path: str) -> list[str]:
        """That file, or the files below that folder."""
        index = bisect_left(self.paths, path)
        return [path] if self.paths[index : index + 1] == [path] else self.below(path)

    def files_of(self, file: str) -> set[str]:
        """A skill's folder, or a command's one file, with all that their links lead to."""
        if not is_skill_file(file):
            waiting = self.at(file)
        elif folder := parent(file):
            waiting = self.below(folder)
        else:
            waiting = [path for path in self.paths if self.skill_folders.isdisjoint(ancestors(path))]
        found: set[str] = set()
        followed: set[str | None] = {None}
        while waiting:
            found.add(path := waiting.pop())
            if (target := self.links.get(path)) not in followed:
                followed.add(target)
                waiting += self.at(target or "")
        return found
