"""Adds, updates, rolls back and removes sources: the user's own, and those in a project's lock."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import some_of
from openskilld.features.git.books import SourceBook
from openskilld.features.git.candidates import GitSkill
from openskilld.features.git.checkout import Checkout
from openskilld.features.git.choice import (
    NothingToTake,
    Selection,
    inherit,
    left_out,
    require,
    select,
    why_unmet,
)
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import clear_notices
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.layout import GitLayout
from openskilld.features.git.repository import FetchFailed, Progress
from openskilld.features.git.review import differing_lines, note_abilities
from openskilld.features.git.source import Pick, Source, is_name
from openskilld.features.git.upkeep import changing, delete

Mode = Literal["apply", "scheduled", "preview", "diff"]
PREVIEWS = ("preview", "diff")


def offered(source: Source, progress: Progress | None) -> tuple[list[GitSkill], list[str]]:
    """What `add` would take, and notices. Nothing is kept."""
    with tempfile.TemporaryDirectory() as folder:
        commits = Commits(source, folder, progress)
        layout = GitLayout(commits.revision(commits.latest()), source)
        selection = require(layout, source.picks)
        return [each for _, each in sorted(selection.skills.items())], left_out(layout, source.picks, selection)


class SourceSet:
    """Each operation raises `FetchFailed` where it cannot get a commit, and the copy in use then stays."""

    def __init__(self, book: SourceBook, progress: Progress | None = None) -> None:
        self.book, self._progress = book, progress

    def add(self, asked: Source, review: Callable[[Draft, Update], None]) -> tuple[Source, Update]:
        """`review` is shown the new copy, and raises to stop it."""
        book, asked = self.book, self.book.placed(asked)
        # With no choice given, it starts afresh. Asking for more is no reason to update what is there.
        is_afresh = asked.picks == (Pick(),) and not asked.project
        with self._changing(asked, may_be_new=True) as (commits, earlier):
            source = commits.source = _extended(earlier, asked, is_afresh)
            old, known = book.checkout(source), book.commit(source) if earlier.ref == source.ref else ""
            held = bool(known) and book.last_fetch(source).held
            stays = held or (bool(known) and not is_afresh and (old is None or old.is_described))
            layout = GitLayout(commits.revision(known if stays else commits.latest(known)), source)
            try:
                wanted = require(layout, asked.picks, book.files(source).values() if stays else ())
            except NothingToTake:
                if held or not stays:
                    raise
                wanted = require(layout := GitLayout(commits.revision(commits.latest(known)), source), asked.picks)
            source = replace(source, without=tuple(name for name in source.without if name not in wanted.skills))
            draft, selection = self._draft(source, layout, old, wanted)
            draft.notices += left_out(layout, asked.picks, selection)
            if earlier.ref != source.ref:
                draft.notices.append(f"All of this source now follows {source.ref or 'the default branch'}.")
            draft.keep_edits, draft.is_agreed = not is_afresh, True
            review(draft, update := draft.compared_with(book.baseline(commits, old)))
            book.publish(draft, update, held=held)
        return draft.source, update

    def update(self, source: Source, mode: Mode = "apply", *, by_name: bool = False) -> Update:
        """A failure is recorded, for every reply to tell."""
        try:
            with self._changing(source) as (commits, source):
                held = self.book.last_fetch(source).held and not by_name
                update = self._update(source, commits, mode, held=held)
        except FetchFailed as error:
            if mode not in PREVIEWS:
                self.book.note(source, error=error.message)
            raise
        if held:
            update.held = True
            update.notices.append(f"It was rolled back, and moves on only with `openskilld update {source.name}`.")
        return update

    def roll_back(self, source: Source) -> Update:
        with self._changing(source) as (commits, source):
            old = self.book.checkout(source)
            if not (old and old.contents.history):
                raise OpenskilldError("no_history", f"{source.origin} has had no earlier commit here.", 409)
            draft, _ = self._draft(source, GitLayout(commits.revision(old.contents.history[-1]), source), old)
            draft.new.contents = replace(draft.new.contents, history=old.contents.history[:-1])
            draft.is_agreed = True
            self.book.publish(draft, update := draft.compared_with(old), held=True)
        return update

    def remove_skills(self, source: Source, names: list[str]) -> Update:
        book = self.book
        with self._changing(source) as (commits, source):
            picks = tuple(pick for pick in source.picks if pick.skill not in names) or source.picks
            source, old = replace(source, picks=picks, without=(*source.without, *names)), book.checkout(source)
            draft, _ = self._draft(source, GitLayout(commits.revision(book.commit(source)), source), old)
            update = draft.compared_with(book.baseline(commits, old))
            book.publish(draft, update, held=book.last_fetch(source).held)
        return update

    def remove(self, source: Source) -> list[str]:
        """Returns notices of the files that were spared."""
        with self._changing(source):
            notices = delete(self.book.store(source), self.book.checkout(source))
            self.book.forget(source)
        return notices

    def _update(self, source: Source, commits: Commits, mode: Mode, *, held: bool) -> Update:
        book, is_preview = self.book, mode in PREVIEWS
        old, known = book.checkout(source), book.commit(source)
        commit = known if held and known else commits.latest(known)
        if old and commit == known and book.describes(source, old) and _is_whole(old):
            if not is_preview:
                book.note(source, held=held)
            return Update(commit, commit, notices=clear_notices(old) if mode == "apply" else [])
        layout = GitLayout(commits.revision(commit), source)
        draft, selection = self._draft(source, layout, old)
        draft.is_agreed = source.declared and not old  # writing it in the config stands for `add`
        is_gone = all(layout.revision.resolve(pick.path) is None for pick in source.picks)
        if source.picks and (is_gone or not (known or any(each.skill for each in selection.skills.values()))):
            raise NothingToTake(why_unmet(layout, source.picks[0]))
        if not (old.is_described if old else source.project):
            draft.notices += left_out(layout, source.picks, selection)
        if unmet := [
            str(pick) for pick in selection.unmet if str(pick) and (source.declared or not is_name(pick.skill))
        ]:
            draft.notices.append(f"It has no valid skill for {some_of(unmet, 10)}.")
        update = draft.compared_with(before := book.baseline(commits, old))
        if before or is_preview:
            note_abilities(update, before, draft.new)
        if mode == "diff":
            update.diff = differing_lines(update, before, draft.new, commits)
        if is_preview:
            draft.foresee(update)
        else:
            book.publish(draft, update, held=held, unattended=mode == "scheduled")
        return update

    def _draft(
        self, source: Source, layout: GitLayout, old: Checkout | None, wanted: Selection | None = None
    ) -> tuple[Draft, Selection]:
        """Of several files with one name, that which is `wanted` now has it, or else that which had it."""
        files = self.book.files(source)
        had = files if old is None or old.is_described else {}
        had = had | {name: each.file for name, each in wanted.skills.items()} if wanted else had
        selection = select(layout, source.picks, source.without, set(had.values()))
        if old and not old.is_described and Pick(source.path) in source.picks:
            source = inherit(source, layout, files, selection)
        draft = Draft(source, self.book.store(source), layout.revision, selection.skills, old)
        draft.notices += selection.notices
        return draft, selection

    @contextlib.contextmanager
    def _changing(self, source: Source, *, may_be_new: bool = False) -> Iterator[tuple[Commits, Source]]:
        """Also gives the source as it is written down now."""
        with changing(source, self.book.store(source), self._progress) as commits, self.book.reopened():
            found = next((each for each in self.book.sources if each.name == source.name), None)
            if not (found or may_be_new):
                raise OpenskilldError("unknown_source", f"{source.origin} was removed meanwhile.", 404)
            commits.source = found or source
            yield commits, commits.source


def _extended(earlier: Source, asked: Source, is_afresh: bool) -> Source:
    return replace(
        earlier,
        url=asked.url if is_afresh or "@" in asked.url else earlier.url,
        ref=asked.ref if is_afresh or asked.ref else earlier.ref,
        picks=(*(pick for pick in earlier.picks if pick not in asked.picks), *asked.picks),
    )


def _is_whole(checkout: Checkout) -> bool:
    return checkout.is_described and all(os.path.lexists(f"{checkout.folder}/{path}") for path in checkout.files)
