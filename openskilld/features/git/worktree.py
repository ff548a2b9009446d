"""A new worktree lacks the skills that git ignores, such as those a tool installed. It gets the main checkout's."""

import contextlib
import os
import subprocess
from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.places import up_to
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.roots import SourceContext
from openskilld.features.git.paths import ancestors, joined
from openskilld.features.git.repository import own_environment
from openskilld.settings.trust import Project

_COMMANDS = ".claude/commands"
_TIMEOUT_SECONDS = 3


def ignored_roots(context: SourceContext, project: Project, like: Root) -> Iterator[Root]:
    """Only for a main checkout that is trusted, since git is run there."""
    disk, main = context.disk, like.main_checkout
    levels = [folder[len(project.top) + 1 :] for folder in reversed(up_to(project.workspace, project.top))]
    folders = [joined(level, name) for level in levels for name in (_COMMANDS, *AGENT_FOLDERS)]
    absent = {}
    for folder in dict.fromkeys((*folders, "skills", joined(levels[-1], "skills"))):
        if there := disk.names(f"{main}/{folder}"):
            here = set(disk.names(f"{project.top}/{folder}"))
            absent[folder] = [name for name in there if name not in here and not name.startswith(".")]
    if not any(absent.values()):
        return
    ignored = _ignored(context, main, list(absent))
    for folder, names in absent.items():
        names = [name for name in names if not ignored.isdisjoint(ancestors(f"{folder}/{name}/."))]
        if not folder.endswith(_COMMANDS):
            yield from (replace(like, path=f"{main}/{folder}/{name}") for name in names)
        elif files := frozenset((name, name[:-3]) for name in names if name.endswith(".md")):
            yield replace(like, path=f"{main}/{folder}", commands=True, only=files)


def _ignored(context: SourceContext, main: str, folders: list[str]) -> set[str]:
    """The topmost ignored paths, in or above those folders."""
    for above in {"", *folders, *(each for folder in folders for each in ancestors(folder))}:
        context.watch(os.path.join(main, above, ".gitignore"))
    for path in (f"{main}/.git/info/exclude", f"{main}/.git/index", f"{context.places.home}/.config/git/ignore"):
        context.watch(path)
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
    tops = {*folders, *(each for folder in folders for each in ancestors(folder) if "/." in f"/{each}")}
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        listing = subprocess.run(
            [*command, "--directory", "--", *sorted(tops)],
            cwd=main,
            env=own_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
        )
        return {path.rstrip("/") for path in os.fsdecode(listing.stdout).split("\0")}
    context.warn(
        f"Skills that git ignores in {main} are left out of this worktree. Check that `git status` works there."
    )
    return set()
