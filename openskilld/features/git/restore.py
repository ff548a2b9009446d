"""Makes a checkout's skills match its lock, or says how they differ."""

import contextlib
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct

from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.base.text import some_of
from openskilld.discovery.file import SkillFile
from openskilld.features.git.candidates import GitSkill, read_candidates
from openskilld.features.git.checkout import Checkout
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import clear_notices, current_checkout, skill_files
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.lock import LOCK_FILE, Lock, LockedSource
from openskilld.features.git.manifests import PluginPart
from openskilld.features.git.paths import is_skill_file, last_part, parent
from openskilld.features.git.repository import FetchFailed, Progress
from openskilld.features.git.saved import local_changes
from openskilld.features.git.source import Source
from openskilld.features.git.store import SourceStore
from openskilld.features.git.upkeep import changing


class Restoration(Struct):
    """What a `sync` made of one source."""

    source: Source
    update: Update
    error: str = ""  # why the last copy stays in use
    differences: list[str] = []  # from the lock
    draft: Draft | None = None  # waits to be published

    def publish(self, *, unattended: bool = False) -> None:
        if self.draft:
            self.draft.publish(self.update, unattended=unattended)


class PendingLock(Struct):
    """What a lock is about to bring, for whoever must agree to it."""

    waiting: list[str] = []  # sentences on what has not been fetched
    drafts: list[Draft] = []

    def beside(self, present: list[SkillFile]) -> list[SkillFile]:
        """The project's skills once the drafts have taken the place of their earlier copies."""
        replaced = tuple(f"{draft.store.link}/" for draft in self.drafts)
        coming = (skill_files(draft.new, list(draft.new.contents.members)).values() for draft in self.drafts)
        return [*(file for file in present if not file.path.startswith(replaced)), *chain.from_iterable(coming)]


@contextlib.contextmanager
def restoring(
    places: Places, lock: Lock, progress: Progress | None = None, *, unattended: bool = False
) -> Iterator[list[Restoration]]:
    """Fetches what differs from the lock, and serves none of it yet. One source's failure harms no other."""
    with contextlib.ExitStack() as stack:
        outcomes = []
        for source in lock.sources:
            store, entry = SourceStore.of(places, source), lock.entries[source.name]
            outcome = Restoration(source, Update("", entry.commit))
            try:
                with contextlib.ExitStack() as attempt:
                    commits = attempt.enter_context(changing(source, store, progress))
                    old = current_checkout(store)
                    outcome.update.previous = store.commit
                    if _differences(entry, old):
                        outcome.draft = locked_draft(commits, store, entry, old)
                        outcome.draft.keep_edits = unattended
                        outcome.update = outcome.draft.compared_with(old)
                        stack.push(attempt.pop_all())
                    elif old and not unattended:
                        outcome.update.notices += clear_notices(old)
            except FetchFailed as error:
                outcome.error = error.message
            outcomes.append(outcome)
        yield outcomes


def check(places: Places, lock: Lock) -> Iterator[Restoration]:
    for source in lock.sources:
        store, entry = SourceStore.of(places, source), lock.entries[source.name]
        differences = _differences(entry, current_checkout(store))
        yield Restoration(source, Update(store.commit, entry.commit), differences=differences)


def locked_draft(commits: Commits, store: SourceStore, entry: LockedSource, old: Checkout | None) -> Draft:
    """By the lock's own paths, so that no later rule for finding skills changes what it means."""
    revision, skills = commits.revision(entry.commit), {}
    for name, locked in entry.skills.items():
        plugin = None if locked.plugin is None else PluginPart("", locked.plugin, "", "")
        skills[name] = GitSkill(locked.file, parent(locked.file), name, plugin)
    if absent := [name for name, each in skills.items() if each.file not in revision.files]:
        raise FetchFailed(f"commit {entry.commit[:12]} lacks the files that are locked for {some_of(absent, 20)}")
    read_candidates(revision, list(skills.values()))
    for name, each in skills.items():
        if each.skill and is_skill_file(each.file) and "name" in each.skill.frontmatter:
            each.prefix = name.removesuffix(each.own_name).removesuffix(":")
            each.folder_name = last_part(each.place) or commits.source.title
    if misnamed := [name for name, each in skills.items() if each.name != name or not each.skill]:
        raise FetchFailed(f"the files that are locked for {some_of(misnamed, 20)} are not skills of those names")
    draft = Draft(commits.source, store, revision, skills, old)
    if differing := entry.differing(draft.new.contents):
        cause = f"at commit {entry.commit[:12]}, the content differs from the hash in {LOCK_FILE}"
        raise FetchFailed(f"{cause} for {some_of(differing, 20)}; `openskilld update --project` writes new hashes")
    return draft


def _differences(entry: LockedSource, checkout: Checkout | None) -> list[str]:
    if checkout is None or not checkout.is_described:
        return [f"{name} is not fetched" for name in entry.skills]
    contents = checkout.contents
    differences = [f"the copy is at commit {contents.commit[:12]}"] if contents.commit != entry.commit else []
    for name in entry.differing(contents):
        if name not in contents.members:
            differences.append(f"{name} is not fetched")
        elif name in entry.skills:
            differences.append(f"{name} is not as it is locked")
        else:
            differences.append(f"{name} is no longer locked")
    changes = local_changes(checkout)
    return differences + [f"{p} is edited" for p in changes.edited] + [f"{p} is missing" for p in changes.missing]


def is_waiting(places: Places, lock: Lock, disk: Disk) -> bool:
    """Whether a `sync` has anything to fetch. Unlike `check`, this reads no skill."""
    served = {source.name: SourceStore.of(places, source).contents(disk)[1] for source in lock.sources}
    return any(lock.entries[name].differing(contents) for name, contents in served.items())
