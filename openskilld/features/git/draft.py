"""Makes a source's next copy beside the one in use, compares the two, and swaps them."""

import os
import time
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.text import some_of
from openskilld.features.git.candidates import GitSkill
from openskilld.features.git.checkout import (
    Checkout,
    Tracked,
    cut_links,
    skill_hash,
    tracked_record,
    tree_of,
    write_checkout,
)
from openskilld.features.git.newcomers import withhold_secrets
from openskilld.features.git.paths import ancestors
from openskilld.features.git.revision import Revision
from openskilld.features.git.saved import Handover, carry, local_changes, plan_handover, set_aside, written_since
from openskilld.features.git.source import Source
from openskilld.features.git.store import Contents, Member, SourceStore, contents_record
from openskilld.features.git.upkeep import rescue_strays

MAX_HISTORY = 20
_CLOCK_TICK_NS = 25_000_000  # by which a file's time may lag


class Update(Struct):
    previous: str  # commits; empty where there is none
    commit: str
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []
    restored: list[str] = []  # files that were missing from the copy
    shared: list[str] = []  # files that differ and are in no skill's folder, such as a plugin's scripts
    newly: dict[str, str] = {}  # what a skill or a shared script can do now, and could not before
    diff: str = ""
    held: bool = False  # at the commit of a rollback
    notices: list[str] = []

    @property
    def has_changes(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.restored)


class Draft:
    """A copy that is written, but not in use. Only within `changing`."""

    def __init__(
        self,
        source: Source,
        store: SourceStore,
        revision: Revision,
        skills: Mapping[str, GitSkill],
        old: Checkout | None,
    ) -> None:
        self.source, self.store, self.old = source, store, old
        self.keep_edits = True
        self.is_agreed = False  # the user chose these very skills, as opposed to whatever an update brings
        self.notices: list[str] = []
        folder = os.path.join(store.copies, f"{revision.commit}-{os.urandom(8).hex()}")
        files = write_checkout(revision, [each.file for each in skills.values()], folder)
        tree, members = tree_of(files), {}
        for name, each in sorted(skills.items()):
            sha256, plugin = skill_hash(each.file, tree, files), each.plugin.folder if each.plugin else None
            members[name] = Member(each.file, each.folder_name, sha256, each.prefix, plugin, each.problem)
        history = (*old.contents.history, old.contents.commit) if old else ()
        history = history[:-1] if history[-1:] == (revision.commit,) else history[-MAX_HISTORY:]
        replaced = os.path.basename(old.folder) if old else ""
        contents = Contents(source.origin, revision.commit, members, source.project, history, replaced)
        self.new = Checkout(folder, contents, files)

    def compared_with(self, before: Checkout | None) -> Update:
        old, new = _hashes(before), _hashes(self.new)
        update = Update(before.contents.commit if before else "", self.new.contents.commit)
        update.added, update.removed = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
        update.changed = sorted(name for name in new.keys() & old.keys() if new[name] != old[name])
        if before and update.previous != update.commit:
            update.shared = _shared(before, self.new)
        update.notices += self.notices
        if links := cut_links(self.new.files):
            update.notices.append(f"Links that lead out of the repository, or nowhere, are cut: {some_of(links)}.")
        if problems := [f"{m.file} ({m.problem})" for m in self.new.contents.members.values() if m.problem]:
            update.notices.append(f"Cannot be loaded: {some_of(problems)}.")
        return update

    def foresee(self, update: Update) -> None:
        """Adds to `update` what `publish` would do about local changes."""
        if aside := self._handover(update).aside:
            update.notices.append(f"Would set aside your own {some_of(aside, 20)}.")

    def publish(self, update: Update, *, unattended: bool = False) -> None:
        """The copy that was in use stays until the next update, for whoever is still reading it."""
        old, new, store = self.old, self.new, self.store
        if not self.is_agreed:
            arriving = new.contents.members.keys() - (old.contents.members if old else ())
            update.notices += withhold_secrets(store.places, self.source, arriving)
        began, carried = time.time_ns(), tuple[int, ...]()
        handover, news = self._handover(update), rescue_strays(store)
        if old:
            if handover.aside:
                folder = set_aside(handover.aside, old.folder, store.set_aside)
                news.append(f"Your own {some_of(handover.aside, 20)} had to make way, and can be found in {folder}.")
            if edits := [path for path in handover.kept if path in old.files]:
                update.notices.append(f"Your edits stay in place: {some_of(edits, 20)}.")
            carried = carry(handover.kept, old.folder, new.folder)
        update.notices += news
        if unattended:
            if old and not old.is_described and update.removed:
                news.append(f"It no longer gives {some_of(update.removed, 20)}.")
            new.contents = replace(new.contents, notices=(*(old.contents.notices[-10:] if old else ()), *news))
        tracked_record(new.folder).write(Tracked(new.files, carried))
        contents_record(new.folder).write(new.contents)
        draft = f"{new.folder}.link"
        os.symlink(os.path.relpath(new.folder, os.path.dirname(os.path.dirname(store.folder))), draft)
        os.utime(draft, ns=(began, began), follow_symlinks=False)  # what the old copy gained after this is a stray
        os.replace(draft, store.link)
        if old:  # what was saved in the meantime
            late = written_since(old.folder, began - _CLOCK_TICK_NS, carried)
            carry(
                {path: path for path in late if path not in old.files and _is_free(path, new)}, old.folder, new.folder
            )

    def _handover(self, update: Update) -> Handover:
        if self.old is None:
            return Handover()
        changes = local_changes(self.old)
        update.restored = [path for path in changes.missing if path in self.new.files]
        return plan_handover(changes, self.old, self.new, keep_edits=self.keep_edits)


def _is_free(path: str, checkout: Checkout) -> bool:
    return checkout.files.keys().isdisjoint((path, *ancestors(path))) and not checkout.tree.below(path)


def _hashes(checkout: Checkout | None) -> dict[str, str]:
    members = checkout.contents.members if checkout else {}
    return {name: member.sha256 for name, member in members.items() if not member.problem}


def _shared(old: Checkout, new: Checkout) -> list[str]:
    differing = {path for path, _ in old.files.items() ^ new.files.items()}
    skills = old.tree.skill_folders | new.tree.skill_folders
    differing -= {
        path for each in (old, new) for m in each.contents.members.values() for path in each.tree.files_of(m.file)
    }
    return sorted(path for path in differing if skills.isdisjoint(ancestors(path)))
