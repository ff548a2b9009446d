"""Asks the source plugins for roots and puts them in priority order."""

import os

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.stalls import Folders
from openskilld.base.stamps import Disk
from openskilld.discovery.root import SOURCES, USER_LEVEL, Root
from openskilld.hooks.registry import Plugins
from openskilld.settings.config import Config


class SourceContext(Struct, frozen=True):
    """What a source is given. The roots are asked for again when anything read through `disk` changes."""

    places: Places
    config: Config
    workspace: str | None
    add_dirs: tuple[str, ...]
    trusted: tuple[str, ...]
    plugins: Plugins
    disk: Disk
    warnings: list[str] = []
    stalled: tuple[str, ...] = ()  # paths that do not respond; a look at one would never return

    def stalls_in(self, root: str) -> list[str]:
        return Folders(roots=[root]).among(self.stalled)

    def watch(self, path: str) -> None:
        """Call this before reading `path` in any other way."""
        self.disk.watch(path)

    def warn(self, message: str) -> None:
        """Tells the user something about a source, beside each block and list."""
        self.warnings.append(message)


class Roots(Struct, frozen=True):
    searched: tuple[Root, ...]  # lowest priority first
    present: tuple[Root, ...]  # those that exist
    warnings: tuple[str, ...]
    stalled: tuple[str, ...] = ()  # the paths for whose sake a root is left out


def find_roots(context: SourceContext, levels: frozenset[str]) -> Roots:
    """`levels` holds "user", "project" or both."""
    offered: list[Root] = context.plugins.collect("skill_roots", _checked, context=context)
    site, configured = f"{context.places.site_data}/skills", context.config.sources.extra
    offered.sort(key=lambda r: (SOURCES.index(r.source), r.path in configured, r.path != site, _git_rank(r)))
    # A root reached twice counts once: at user level if it is there at all, else at its highest priority.
    chosen: dict[tuple[str, bool, object], Root] = {}
    stalled: list[str] = []
    for root in offered:
        if context.stalled and (stuck := context.stalls_in(root.path)):
            stalled += stuck
            context.warn(f"{stuck[0]} is not responding, so the skills in {root.path} are left out until it does.")
            continue
        place = (context.disk.real(root.path), root.commands, root.only)
        first = chosen.get(place)
        if first is None or (_level(first) == _level(root) and not root.prefix_on_clash):
            chosen.pop(place, None)
            chosen[place] = root
    user_folders = tuple(real for (real, _, _), root in chosen.items() if _level(root) == "user")
    searched = tuple(
        root if root.trusted else replace(root, confined_to=root.confined_to + user_folders)
        for root in chosen.values()
        if _level(root) in levels
    )
    present = tuple(root for root in searched if os.path.isdir(root.path))
    return Roots(searched, present, tuple(context.warnings), tuple(stalled))


def _git_rank(root: Root) -> int:
    """A git source outranks the other managed folders, but a project's own skills outrank those of its lock."""
    return 0 if not root.origin else -1 if root.project else 1


def _level(root: Root) -> str:
    return "user" if root.source in USER_LEVEL else "project"


def _checked(root: object) -> Root:
    if isinstance(root, str | os.PathLike):
        root = Root(os.fspath(root))
    if not isinstance(root, Root) or root.source not in SOURCES or not os.path.isabs(root.path):
        raise TypeError(f"a root must be an absolute path, or a Root in one of {', '.join(SOURCES)}")
    return replace(root, path=os.path.normpath(root.path))
