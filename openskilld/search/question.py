"""What a ranker is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.pipeline.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Question:
    engine: Engine
    catalog: Catalog
    text: str
    limit: int

    @property
    def skills(self) -> dict[str, Verdict]:
        """The skills to choose from, by name. It is the same object for as long as none of them changes."""
        return searchable(self.catalog)


class Ranker(Protocol):
    """One may also have `suggest`, which is like `rank` but gives only the skills that clearly fit."""

    name: str

    def rank(self, question: Question) -> Iterable[tuple[str, float]]:
        """Skills' names with their scores, best first."""


def searchable(catalog: Catalog) -> dict[str, Verdict]:
    def select() -> dict[str, Verdict]:
        winners = catalog.winners.items()
        return {name: each for name, each in winners if each.state != "disabled" and not each.skill.manual_only}

    return catalog.remember("searchable", select)
