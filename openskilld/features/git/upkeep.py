"""Looks after a source's folder: one writer at a time, and nothing left over that is not the user's."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import locked, names_in
from openskilld.base.text import some_of
from openskilld.features.git.checkout import (
    Checkout,
    tracked_record,
)
from openskilld.features.git.commits import Commits
from openskilld.features.git.repository import FetchFailed, Progress
from openskilld.features.git.saved import local_changes, set_aside, written_since
from openskilld.features.git.source import Source
from openskilld.features.git.store import SourceStore

_SPARE_COMMITS = 1  # the one that a preview fetched
_SPARE_COMMITS_OF_PROJECT = 5  # for other branches


@contextlib.contextmanager
def changing(source: Source, store: SourceStore, progress: Progress | None = None) -> Iterator[Commits]:
    """Keeps other writers out, and afterwards clears away all that was not published. Raises `FetchFailed`."""
    with locked(f"{store.folder}.lock"):
        commits, found = Commits(source, store.folder, progress), names_in(store.copies)
        try:
            yield commits
        except BrokenPipeError:
            raise
        except OSError as error:
            raise FetchFailed(f"{error.filename or store.folder}: {error.strerror}") from error
        finally:
            with contextlib.suppress(OSError, OpenskilldError):
                _tidy(store, commits, found)


def rescue_strays(store: SourceStore) -> list[str]:
    """A program whose current folder was in a copy goes on writing there after an update."""
    copy, contents = store.contents()
    if not (contents and contents.replaced):
        return []
    earlier = os.path.join(store.copies, contents.replaced)
    if not (strays := written_since(earlier, os.lstat(store.link).st_mtime_ns, tracked_record(copy).read().carried)):
        return []
    folder = set_aside(strays, earlier, store.set_aside)
    return [f"A program wrote {some_of(strays)} into an earlier copy. That can be found in {folder}."]


def delete(store: SourceStore, checkout: Checkout | None) -> list[str]:
    """Only within `changing`. Returns notices of what was spared."""
    notices = []
    if checkout:
        changes = local_changes(checkout)
        if own := [path for path in (*changes.saved, *changes.edited) if not path.endswith("/")]:
            folder = set_aside(own, checkout.folder, store.set_aside)
            notices.append(
                f"What was saved or edited there is not deleted: {some_of(own, 20)} can be found in {folder}."
            )
        notices += rescue_strays(store)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(store.link)
    shutil.rmtree(store.folder, ignore_errors=True)
    return notices


def _tidy(store: SourceStore, commits: Commits, found: list[str]) -> None:
    """Where no record says which copies are in use, those that were `found` at the start all stay."""
    copy, contents = store.contents()
    keep = (os.path.basename(copy), contents.replaced) if contents else found
    for name in names_in(store.copies):
        if name.startswith(".") or name.partition(".")[0] not in keep:  # the first is a killed writer's draft
            path = os.path.join(store.copies, name)
            if "." in name:
                os.unlink(path)
            else:
                shutil.rmtree(path, ignore_errors=True)
    if contents:
        spare = _SPARE_COMMITS_OF_PROJECT if contents.project else _SPARE_COMMITS
        commits.tidy((contents.commit, *contents.history[-1:]), spare)
    elif names_in(store.copies):
        commits.tidy((), 0)
    else:
        shutil.rmtree(store.folder)
