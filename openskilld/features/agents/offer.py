"""What one catalog has to offer in one host: what the model may use there, and what is left for us to list."""

import hashlib
import json
from functools import cached_property

from msgspec import Struct

from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.native import NativeList
from openskilld.pipeline.verdict import Verdict


class Offer(Struct, eq=False, dict=True):
    usable: dict[str, Verdict]  # most important first
    copies: dict[str, Verdict]  # the file that the host itself has for a name

    @cached_property
    def unlisted(self) -> list[Verdict]:
        return [verdict for name, verdict in self.usable.items() if name not in self.copies]

    @cached_property
    def amended(self) -> list[Verdict]:
        """Listed by the host, but with a file that lost to another, or without how to run its commands."""
        return [verdict for name, verdict in self.usable.items() if name in self.copies and self.needs_us(verdict)]

    @cached_property
    def marks(self) -> dict[str, str]:
        """For each name, something that differs whenever its entry would. An edit to a body is no news."""
        return {
            name: _short_hash(f"{verdict.file.path}\0{verdict.description}\0{verdict.through_exec}", 4)
            for name, verdict in self.usable.items()
        }

    @cached_property
    def key(self) -> str:
        return _short_hash(json.dumps(self.marks), 12)

    def needs_us(self, verdict: Verdict) -> bool:
        copy = self.copies.get(verdict.name)
        return copy is None or copy.file.digest != verdict.file.digest or verdict.through_exec


def offer_in(agent: Agent, folder: str, catalog: Catalog) -> Offer:
    return _offer(catalog, agent, agent.native(folder, catalog))


@per_catalog_and_disk
def _offer(catalog: Catalog, disk: Disk, agent: Agent, native: NativeList) -> Offer:
    def usable(verdict: Verdict) -> bool:
        ships_with_another = verdict.root.source == "bundled" and verdict.root.prefix not in ("", agent.name)
        names = (verdict.name, verdict.skill.name, verdict.file.real_path)
        return not ships_with_another and native.turned_off.isdisjoint(names)

    return Offer({each.name: each for each in catalog.ordered if usable(each)}, native.copies(catalog, disk))


def _short_hash(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()
