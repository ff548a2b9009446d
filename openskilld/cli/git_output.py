"""What the commands for git sources share."""

import argparse
import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places, within
from openskilld.base.text import some_of
from openskilld.cli.output import notify, safe
from openskilld.features.git.books import ProjectBook, SourceBook, UserBook
from openskilld.features.git.draft import Update
from openskilld.features.git.lock import LOCK_FILE, Lock
from openskilld.features.git.restore import PendingLock, Restoration, check, restoring
from openskilld.features.git.source import Source
from openskilld.features.git.sources import GitSources
from openskilld.settings.config import load_config
from openskilld.settings.trust import find_project

_QUIET_SECONDS = 2  # in a log, between two lines of progress


def open_sources(places: Places) -> UserBook:
    sources = GitSources(places, load_config(places))
    notify(*sources.problems)
    return UserBook(sources)


def open_book(places: Places, args: argparse.Namespace, *, to_add: bool = False) -> SourceBook:
    """With `--project`, the lock of the workspace's repository."""
    if args.project:
        return ProjectBook(places, open_lock(places, args.workspace, must_exist=not to_add, may_be_blank=to_add))
    return open_sources(places)


def open_lock(places: Places, workspace: str, *, must_exist: bool = False, may_be_blank: bool = False) -> Lock:
    if not os.path.isdir(workspace):
        raise OpenskilldError("no_folder", f"{workspace} is not a folder. Name one in the repository.", 404)
    project = find_project(workspace, places.home)
    lock = Lock(project.top, may_be_blank=may_be_blank)
    if not lock.exists and within(os.path.realpath(places.home), project.top):
        advice = "`cd` into a project's repository, or name it with `--workspace`."
        raise OpenskilldError("no_lock", f"{project.top} is no project, so it can have no {LOCK_FILE}. {advice}", 404)
    if not lock.exists and must_exist:
        advice = "In a repository, `openskilld add GIT-URL --project` starts one."
        raise OpenskilldError("no_lock", f"There is no {LOCK_FILE} in {project.top}. {advice}", 404)
    return lock


def as_typed(word: str) -> str:
    """A repository's folder may be given from the current one. `owner/repo` always means GitHub."""
    is_relative = word.split("/")[0] in (".", "..") or ("/" not in word and ":" not in word and os.path.isdir(word))
    return os.path.abspath(word) if is_relative else word


class FetchMeter:
    """Shows a fetch's progress: in a terminal on one line that is rewritten, and in a log now and then."""

    def __init__(self) -> None:
        self._shown, self._shown_at = "", 0.0

    def __call__(self, state: str) -> None:
        if sys.stderr.isatty():
            if state != self._shown:
                print(
                    f"\r\x1b[K{state[: (os.get_terminal_size(2).columns or 80) - 1]}",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
        elif state and time.monotonic() - self._shown_at >= _QUIET_SECONDS:
            if self._shown_at:
                notify(state)
            self._shown_at = time.monotonic()
        self._shown = state


def print_update(source: Source, update: Update, *, is_preview: bool = False) -> None:
    commit = update.commit[:12]
    if update.previous != update.commit:
        outcome = f"{update.previous[:12]} -> {commit}" if update.previous else f"fetched {commit}"
    else:
        outcome = f"stays at {commit}" if update.has_changes or update.held else f"up to date at {commit}"
    print(safe(f"{source.name}: {outcome} from {source.origin}"))
    for how, names in (("added", update.added), ("changed", update.changed), ("removed", update.removed)):
        for name in names:
            newly = f"  (newly: {update.newly[name]})" if is_preview and name in update.newly else ""
            print(safe(f"  {how:<8} {name}{newly}"))
    if update.restored:
        print(safe(f"  {'missing' if is_preview else 'restored':<8} {some_of(update.restored, 20)}"))
    if update.shared and is_preview:
        print(safe(f"  outside the skills' folders: {some_of(update.shared, 8)}"))
        for path in filter(update.newly.__contains__, update.shared):
            print(safe(f"    {path}  (newly: {update.newly[path]})"))
    for line in update.diff.split("\n")[:-1]:
        print("\t".join(map(safe, line.split("\t"))))
    sys.stdout.flush()
    if not is_preview:
        notify(*(f"New in {name}: {abilities}." for name, abilities in update.newly.items()))
    notify(*update.notices)


def print_restorations(outcomes: Iterable[Restoration], *, quiet: bool = False) -> None:
    for each in outcomes:
        if each.error:
            kept = f" The copy at {each.update.previous[:12]} stays in use." if each.update.previous else ""
            notify(f"Cannot sync {each.source.origin}: {each.error}.{kept}")
        elif not quiet or each.update.has_changes:
            print_update(each.source, each.update)
            notify(*(f"{difference}." for difference in each.differences))


@contextlib.contextmanager
def lock_for_trust(places: Places, top: str, *, fetch: bool) -> Iterator[PendingLock]:
    """Fetches the lock's skills so that they can be shown, and serves them only if the block ends without an error."""
    try:
        lock = Lock(top)
    except OpenskilldError as error:
        notify(error.message)
        yield PendingLock()
        return
    if not fetch:
        waiting = (each for each in check(places, lock) if each.differences)
        yield PendingLock(
            [f"Would fetch {some_of(list(lock.entries[w.source.name].skills))} from {w.source.origin}" for w in waiting]
        )
        return
    with restoring(places, lock, FetchMeter()) as outcomes:
        yield PendingLock(drafts=(drafts := [each.draft for each in outcomes if each.draft]))
        for draft in drafts:
            draft.is_agreed = True
        for outcome in outcomes:
            outcome.publish()
    print_restorations(outcomes, quiet=True)
