"""What a ranker is given, and what it gives back."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict


class Question(Struct, frozen=True):
    text: str
    limit: int
    skills: dict[str, Verdict]  # to choose from, by name; the same object for as long as none of them changes


class Ranker(Protocol):
    """One may also have `suggest`, which is like `rank` but gives only the skills that clearly fit."""

    name: str

    def rank(self, question: Question) -> Iterable[tuple[str, float]]:
        """Skills' names with their scores, best first."""


@per_catalog
def searchable(catalog: Catalog) -> dict[str, Verdict]:
    winners = catalog.winners.items()
    return {name: each for name, each in winners if each.state != "disabled" and not each.skill.manual_only}
