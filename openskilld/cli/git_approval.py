"""What `add` shows and asks before it keeps a copy, and what it approves afterwards."""

from openskilld.api.app import App
from openskilld.cli.approval import confirm
from openskilld.cli.git_output import print_update
from openskilld.cli.output import notify, safe
from openskilld.engine.caller import Caller
from openskilld.features.audit.consent import approve_all, overview, proposal
from openskilld.features.git.clashes import clash_notices
from openskilld.features.git.current import skill_files
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.source import Source
from openskilld.settings.trust import find_project


class AddApproval:
    """`workspace` is given for a project's source."""

    def __init__(self, workspace: str | None, *, asks: bool) -> None:
        self._engine, self._caller, self._asks = App().engine, Caller(workspace), asks
        self._lines: list[str] = []

    def review(self, draft: Draft, update: Update) -> None:
        """Raises if the user declines."""
        catalog, top = self._engine.catalog(self._caller), draft.source.project
        files = list(skill_files(draft.new, list(draft.new.contents.members)).values())
        if top and not find_project(top, self._engine.places.home).trusted_by(catalog.settings.trusted):
            self._lines = [*overview(files), "Until `openskilld trust`, they install nothing and get no secrets."]
        else:
            self._lines = proposal(catalog, files)
        if self._asks:
            print_update(draft.source, update, is_preview=True)
            print(*self._lines, sep="\n")
            confirm(f"Add {safe(draft.source.origin)}?")
            update.notices.clear()

    def grant(self, source: Source, update: Update) -> None:
        if self._asks:
            notify(*update.notices)
        else:
            print_update(source, update)
            print(*self._lines, sep="\n")
        print(safe(f"Added {source.name}"))
        whose = (source.origin, source.project)
        if approve_all(self._engine, self._caller, lambda root: (root.origin, root.project) == whose):
            print("A new or changed recipe will wait for `openskilld install`.")
        notify(*clash_notices(self._engine.catalog(self._caller), source, update.added))
