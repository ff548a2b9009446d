"""What the user has allowed single skills: findings that no longer hold them, secrets and another's config entry."""

import os

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record


class Grant(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    lures: tuple[str, ...] = ()  # their marks
    skill_key: str = ""
    shares_key: bool = False  # even if another skill goes by that key
    # Whether it gets the secrets under its name. By `Root.origin`, since the sources of one lock share a scope.
    secrets: dict[str, bool] = {}


_NOTHING = Grant()


class Approvals(Struct, forbid_unknown_fields=True):
    scopes: dict[str, dict[str, Grant]] = {}  # by `Root.scope`, then by skill name

    def of(self, scope: str, name: str) -> Grant:
        return self.scopes.get(scope, {}).get(name, _NOTHING)

    def gives_secrets(self, scope: str, name: str, origin: str, *, undecided: bool) -> bool:
        return self.of(scope, name).secrets.get(origin, undecided)

    def decide_secrets(self, scope: str, name: str, origin: str, *, agreed: bool) -> None:
        grant = self.of(scope, name)
        self.scopes.setdefault(scope, {})[name] = replace(grant, secrets=grant.secrets | {origin: agreed})


class LostApprovals(Approvals):
    """Stands in for a record that cannot be read, which may have kept any skill from its name's secrets."""

    def gives_secrets(self, scope: str, name: str, origin: str, *, undecided: bool) -> bool:
        return False


def approvals_record(places: Places) -> Record[Approvals]:
    return Record(os.path.join(places.data, "approvals.json"), Approvals)
