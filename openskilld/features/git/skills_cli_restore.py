"""Restores the git entries of a project's `skills-lock.json`, and compares them with its hashes."""

import os

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.base.text import some_of
from openskilld.features.git.checkout import Checkout
from openskilld.features.git.choice import select
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import current_checkout
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.layout import GitLayout
from openskilld.features.git.paths import parent
from openskilld.features.git.repository import FetchFailed, Progress
from openskilld.features.git.restore import Restoration
from openskilld.features.git.skills_cli import PROJECT_FILE, SkillsCliEntry, folder_hash, git_entries, served_names
from openskilld.features.git.source import Pick
from openskilld.features.git.store import SourceStore
from openskilld.features.git.upkeep import changing


def restore_skills_cli(
    places: Places, top: str, progress: Progress | None, *, only_check: bool
) -> tuple[list[Restoration], list[str]]:
    """That lock names no commit, so what its refs mean now is taken. Also gives notices."""
    groups, others = git_entries(top, Disk())
    outcomes = []
    for source, entries in groups.items():
        store = SourceStore.of(places, source)
        outcome = Restoration(source, Update(store.commit, store.commit))
        try:
            if not only_check:
                with changing(source, store, progress) as commits:
                    old = current_checkout(store)
                    if _drift(entries, old):
                        outcome.update = _restore_entries(commits, store, entries, old)
        except FetchFailed as error:
            outcome.error = error.message
        outcome.differences = _drift(entries, checkout := current_checkout(store))
        absent = sorted(entries.keys() - served_names(entries, checkout.contents if checkout else None).keys())
        if absent and not (only_check or outcome.error):
            outcome.error = f"it no longer has {some_of(absent, 20)}"
        outcomes.append(outcome)
    notice = f"Not restored from {PROJECT_FILE}, since they are in no git repository: {some_of(others, 20)}."
    return outcomes, [notice] if others else []


def _restore_entries(
    commits: Commits, store: SourceStore, entries: dict[str, SkillsCliEntry], old: Checkout | None
) -> Update:
    revision = commits.revision(commits.latest(store.commit))
    source = replace(commits.source, picks=tuple(Pick(skill=name) for name in entries))
    paths = {entry.skill_path or "" for entry in entries.values()}
    selection = select(GitLayout(revision, source), source.picks, had=paths)
    draft = Draft(commits.source, store, revision, selection.skills, old)
    draft.keep_edits = False
    draft.publish(update := draft.compared_with(old))
    return update


def _drift(entries: dict[str, SkillsCliEntry], checkout: Checkout | None) -> list[str]:
    differences, served = [], served_names(entries, checkout.contents if checkout else None)
    for name, entry in entries.items():
        if checkout is None or name not in served:
            differences.append(f"{name} is not fetched")
            continue
        file = checkout.contents.members[served[name]].file
        folder, contents = f"{parent(file)}/".lstrip("/"), {}
        for path in checkout.tree.below(parent(file)):
            if os.path.isfile(place := f"{checkout.folder}/{path}") and not os.path.islink(place):
                with open(place, "rb") as opened:
                    contents[path.removeprefix(folder)] = opened.read()
        if folder_hash(contents) != entry.computed_hash:
            differences.append(f"{name} differs from its hash in {PROJECT_FILE}")
    return differences
