"""What `approve NAME` would allow one skill, and the record of it."""

from msgspec import Struct
from msgspec.structs import replace

from openskilld.engine.catalog import Catalog
from openskilld.features.audit.facts import facts_of
from openskilld.features.audit.finding import Finding
from openskilld.features.audit.notices import is_kept_from_secrets, withheld_key
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.approvals import Grant, approvals_record


class Release(Struct, frozen=True):
    """Only what is listed here is approved, whatever the skill has become meanwhile."""

    catalog: Catalog
    verdict: Verdict
    lures: list[Finding]
    skill_key: str
    secrets: bool  # those under its own name

    @classmethod
    def of(cls, catalog: Catalog, name: str) -> Release:
        verdict = catalog.find(name)
        approved = catalog.settings.approvals.of(verdict.root.scope, verdict.name).lures
        lures = [each for each in facts_of(verdict.file).findings if each.mark and each.mark not in approved]
        # Releasing a held skill must not hand it another's secrets in the same breath.
        may_ask = verdict.file.skill and verdict.root.trusted and not lures
        if not may_ask:
            return cls(catalog, verdict, lures, "", secrets=False)
        return cls(catalog, verdict, lures, withheld_key(catalog, verdict), is_kept_from_secrets(catalog, verdict))

    def record(self) -> None:
        scope, name = self.verdict.root.scope, self.verdict.name
        with approvals_record(self.catalog.machine.places).edit() as record:
            grant = record.of(scope, name)
            grant = replace(grant, lures=tuple(sorted({*grant.lures, *(each.mark for each in self.lures)})))
            if self.skill_key:
                grant = replace(grant, skill_key=self.skill_key, shares_key=True)
            record.scopes.setdefault(scope, {})[name] = grant
            if self.secrets:
                record.decide_secrets(scope, name, self.verdict.root.origin, agreed=True)

    def undo(self) -> bool:
        """Whether anything had been approved."""
        scope, name = self.verdict.root.scope, self.verdict.name
        with approvals_record(self.catalog.machine.places).edit() as record:
            grant = record.scopes.get(scope, {}).pop(name, Grant())
            for origin in grant.secrets:  # with no decision, those in the config would go by the name again
                record.decide_secrets(scope, name, origin, agreed=False)
            return grant != record.of(scope, name)
