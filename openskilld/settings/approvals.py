"""What the user has allowed single skills: findings that no longer hold them, and another name's config entry."""

import os

from msgspec import Struct

from openskilld.base.places import Places
from openskilld.base.records import Record


class Grant(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    lures: tuple[str, ...] = ()  # their marks
    skill_key: str = ""
    shares_key: bool = False  # even if another skill goes by that key


_NOTHING = Grant()


class Approvals(Struct, forbid_unknown_fields=True):
    scopes: dict[str, dict[str, Grant]] = {}  # by `Root.scope`, then by skill name

    def of(self, scope: str, name: str) -> Grant:
        return self.scopes.get(scope, {}).get(name, _NOTHING)


def approvals_record(places: Places) -> Record[Approvals]:
    return Record(os.path.join(places.data, "approvals.json"), Approvals)
