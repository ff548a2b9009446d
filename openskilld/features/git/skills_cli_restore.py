"""Restores the git entries of a project's `skills-lock.json`, and compares them with its hashes."""

import re
from collections.abc import Iterator, Sequence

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
from openskilld.features.git.lock import FULL_COMMIT
from openskilld.features.git.paths import parent
from openskilld.features.git.repository import FetchFailed, Progress, Repository
from openskilld.features.git.restore import Restoration
from openskilld.features.git.revision import Revision
from openskilld.features.git.skills_cli import PROJECT_FILE, SkillsCliEntry, git_entries, has_moved, served_names
from openskilld.features.git.skills_cli_hash import has_hash
from openskilld.features.git.source import Pick
from openskilld.features.git.store import SourceStore
from openskilld.features.git.upkeep import changing

_NEW_NAME = re.compile(r"[a-z0-9._-]+")
_NAME_VALUE = re.compile(rb"(?m)^(name[ \t]*+:[ \t]*+)\S*+(?:[ \t]++[^\s#]\S*+)*+")  # up to any comment


class _Renamed(Revision):
    """The commit as if one skill's file gave it another name."""

    def __init__(self, repository: Repository, commit: str, file: str, name: str) -> None:
        self._file: str | None = None
        super().__init__(repository, commit)
        self._file, self._name = self.resolve(file), name.encode()

    def read(self, paths: Sequence[str]) -> Iterator[bytes]:
        for path, content in zip(paths, super().read(paths), strict=True):
            yield _NAME_VALUE.sub(lambda key: key[1] + self._name, content, count=1) if path == self._file else content


def restore_skills_cli(
    places: Places, top: str, progress: Progress | None, *, only_check: bool
) -> tuple[list[Restoration], list[str]]:
    """Where that lock names no commit, what the ref means now is taken. Also gives notices."""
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
    revision = _revision(commits, store, entries)
    source = replace(commits.source, picks=tuple(Pick(skill=name) for name in entries))
    paths = {entry.skill_path or "" for entry in entries.values()}
    selection = select(GitLayout(revision, source), source.picks, had=paths)
    draft = Draft(commits.source, store, revision, selection.skills, old)
    draft.keep_edits = False
    draft.publish(update := draft.compared_with(old))
    return update


def _revision(commits: Commits, store: SourceStore, entries: dict[str, SkillsCliEntry]) -> Revision:
    (name, entry), again = next(iter(entries.items())), "Lock it again with `npx skills add`"
    if entry.commit and not re.match(FULL_COMMIT, entry.commit):
        raise FetchFailed(f"the `commit` of {name} in {PROJECT_FILE} is not a full hash. {again}")
    commit = entry.commit or commits.latest(store.commit)
    if not entry.skill_name:
        return commits.revision(commit)
    if not _NEW_NAME.fullmatch(name):
        raise FetchFailed(f"{PROJECT_FILE} renames a skill to {name!r}, which is no plain name. {again}")
    return _Renamed(commits.repository(commit), commit, entry.skill_path or "", name)


def _drift(entries: dict[str, SkillsCliEntry], checkout: Checkout | None) -> list[str]:
    differences, served = [], served_names(entries, checkout.contents if checkout else None)
    if checkout and has_moved(entries, checkout.contents):
        differences.append(f"the copy is at commit {checkout.contents.commit[:12]}")
    for name, entry in entries.items():
        if checkout is None or name not in served:
            differences.append(f"{name} is not fetched")
        elif not entry.computed_hash:
            differences.append(f"{name} has no hash in {PROJECT_FILE}")
        elif not has_hash(checkout, parent(checkout.contents.members[served[name]].file), entry.computed_hash):
            differences.append(f"{name} differs from its hash in {PROJECT_FILE}")
    return differences
