"""One recipe chosen for one skill, and who must say so before it runs."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from openskilld.features.install.installer import Installer
from openskilld.features.install.record import InstallEntry, InstallRecord
from openskilld.features.install.space import may_fit
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.config import InstallConfig
from openskilld.skill.recipe import Recipe, normal_kind

StepState = Literal["automatic", "retrying", "failed", "needs_trust", "needs_install", "removed", "upgrade"]


class Step(Struct):
    verdict: Verdict
    recipe: Recipe
    installer: Installer
    wanted: tuple[str, ...]  # the missing binaries that it is for; none for libraries
    entry: InstallEntry | None
    approved: bool
    state: StepState = "automatic"
    reason: str = ""
    allowed: bool = False  # it needs nobody's word, though it may have failed too often to be tried by the clock

    @property
    def inert(self) -> bool:
        return self.installer.is_inert(self.recipe)

    @property
    def unasked(self) -> bool:
        return self.state in ("automatic", "retrying")

    def is_safe(self, config: InstallConfig) -> bool:
        """Inert, or of a kind that the user lets run as if it were."""
        kinds = (self.installer.name, *self.installer.aliases)
        return self.inert or (not self.installer.needs_root and any(normal_kind(n) in kinds for n in config.also))

    def judge(self, config: InstallConfig, record: InstallRecord, alternatives: Iterable[str] = ()) -> None:
        """Sets the state. `alternatives` are the keys of other recipes for the same binary."""
        entry = self.entry
        if not self.verdict.root.trusted:
            self.state, self.reason = "needs_trust", "the workspace is not trusted"
        elif self._was_removed(record, {self.recipe.key, *alternatives}):
            self.state, self.reason = "removed", "it was uninstalled"
        else:
            self.reason = self._wait(config, record)
            self.allowed, self.state = not self.reason, "needs_install" if self.reason else "automatic"
            if entry and entry.state == "failed":
                self.state, self.reason = "retrying" if self.allowed and entry.retry_at else "failed", entry.error

    def hold(self, reason: str) -> None:
        """Makes it wait for `install`."""
        if self.state == "automatic":
            self.state, self.reason = "needs_install", reason
        elif self.state == "retrying":
            self.state = "failed"
        self.allowed = False

    def _was_removed(self, record: InstallRecord, keys: set[str]) -> bool:
        removed = ((key, entry) for key, entry in record.installs.items() if entry.state == "removed")
        # Skills that happen to import the same libraries have not chosen to share them.
        return any(self.verdict.name in each.skills or (key in keys and self.wanted) for key, each in removed)

    def _wait(self, config: InstallConfig, record: InstallRecord) -> str:
        entry = self.entry
        if not self.is_safe(config):
            return entry.error if entry and entry.error else self.installer.risk(self.recipe)
        if self.recipe.ask:
            return self.recipe.ask
        if not self.approved:
            return "the recipe is new or has changed since it was approved"
        if not config.auto:
            return "`install.auto` is off"
        if entry and entry.state == "too_large" and not may_fit(entry.size, config, record):
            return entry.error
        return ""


def by_recipe(steps: Iterable[Step]) -> dict[str, list[Step]]:
    """Skills that need the same recipe share one install."""
    groups: dict[str, list[Step]] = {}
    for step in steps:
        groups.setdefault(step.recipe.key, []).append(step)
    return groups
