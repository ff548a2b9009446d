"""The folders that installs are built in. A build stays while it is published, or a command runs from it."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator

from openskilld.base.files import locked, names_in
from openskilld.base.places import Places, within
from openskilld.features.install.uv_cache import sweep_cache
from openskilld.pipeline.tools import shell_folder, tool_link

_ANY = "any"  # a lock that all installs share
_RUNNING = ".running"  # in each build; every command that `exec` starts from it inherits a shared lock on this


def builds_folder(places: Places, key: str = "") -> str:
    return os.path.join(places.data, "builds", key)


def cache_folder(places: Places) -> str:
    """Beside the builds, since hard links cannot cross file systems."""
    return os.path.join(places.data, "packages")


def published_build(places: Places, key: str) -> str:
    """The build that is in use, or nothing."""
    in_use, folder = os.path.realpath(tool_link(places, key)), os.path.realpath(builds_folder(places, key))
    return next((build for name in names_in(folder) if within(in_use, build := os.path.join(folder, name))), "")


def running_lock(places: Places, folder: str) -> str:
    """The file to lock so as to keep the build that holds `folder`, which is a real path."""
    builds = os.path.realpath(builds_folder(places))
    return os.path.join(builds, *os.path.relpath(folder, builds).split("/")[:2], _RUNNING)


def has_unpublished(places: Places) -> bool:
    """Once the others are swept, these are the builds that a command still runs from."""
    return any(_unpublished(places, key) for key in names_in(builds_folder(places)))


@contextlib.contextmanager
def claimed(places: Places, key: str) -> Iterator[None]:
    """One install of a recipe at a time, across processes. Whatever is not published by the end is deleted."""
    try:
        with locked(_lock_file(places, key)), open(_lock_file(places, _ANY), "ab") as busy:
            fcntl.flock(busy, fcntl.LOCK_SH)
            try:
                delete_unpublished(places, key)
                yield
            finally:
                delete_unpublished(places, key)
    finally:
        _sweep_cache_if_idle(places)


@contextlib.contextmanager
def idle(places: Places) -> Iterator[bool]:
    """Whether no install is under way. If so, none starts meanwhile."""
    os.makedirs(os.path.dirname(path := _lock_file(places, _ANY)), mode=0o700, exist_ok=True)
    with open(path, "ab") as busy:
        try:
            fcntl.flock(busy, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def is_claimed(places: Places, key: str) -> bool:
    try:
        with open(_lock_file(places, key), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def sweep_all(places: Places) -> None:
    """Deletes what killed installs left behind, and old builds whose commands have ended."""
    for key in names_in(builds_folder(places)):
        in_use = [os.path.basename(published_build(places, key))]
        if names_in(builds_folder(places, key)) != in_use and not is_claimed(places, key):
            with claimed(places, key):
                pass
    if os.path.isdir(cache_folder(places)):
        _sweep_cache_if_idle(places)


def publishing(places: Places) -> contextlib.AbstractContextManager[None]:
    """One at a time. A build counts towards the size limit once it is published, so two could take the last room."""
    return locked(_lock_file(places, "publishing"))


def publish(places: Places, key: str, bin_folder: str) -> None:
    with open(running_lock(places, os.path.realpath(bin_folder)), "ab"):
        pass
    _link(bin_folder, tool_link(places, key))


def expose(places: Places, key: str, binaries: Iterable[str]) -> None:
    for binary in binaries:
        _link(os.path.join(tool_link(places, key), binary), os.path.join(shell_folder(places), binary))


def unpublish(places: Places, key: str) -> None:
    tool, folder = tool_link(places, key), shell_folder(places)
    for link in [*(os.path.join(folder, name) for name in names_in(folder)), tool]:
        if os.path.islink(link) and (link == tool or within(os.readlink(link), tool)):
            os.unlink(link)


def _link(target: str, path: str) -> None:
    folder, name = os.path.split(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.symlink(target, draft := os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp"))
    os.replace(draft, path)


def delete_unpublished(places: Places, key: str) -> None:
    """A build that a command still runs from is left for a later sweep."""
    for build in _unpublished(places, key):
        with contextlib.ExitStack() as stack:
            try:
                lock = stack.enter_context(open(os.path.join(build, _RUNNING), "r+b"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            except OSError:
                pass  # it was never published
            shutil.rmtree(build, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.realpath(builds_folder(places, key)))


def _unpublished(places: Places, key: str) -> list[str]:
    in_use, folder = published_build(places, key), os.path.realpath(builds_folder(places, key))
    return [build for name in names_in(folder) if (build := os.path.join(folder, name)) != in_use]


def _sweep_cache_if_idle(places: Places) -> None:
    with contextlib.suppress(OSError), idle(places) as alone:
        if alone:
            sweep_cache(cache_folder(places), builds_folder(places))


def _lock_file(places: Places, key: str) -> str:
    return os.path.join(places.data, "locks", f"{key}.lock")
