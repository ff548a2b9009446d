"""What a ranker is given, and what it gives back."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict


class Question(Struct, frozen=True):
    text: str
    limit: int
    skills: dict[str, Verdict]  # to choose from, by name; the same object for as long as none of them changes


class Ranker(Protocol):
    """
    One may also have `suggest`, which is like `rank` but gives only the skills that clearly fit; and `prepare`, which
    is given a question's `skills` in the background when they have changed.
    """

    name: str

    def rank(self, question: Question) -> Iterable[tuple[str, float]]:
        """Skills' names with their scores, best first."""


def searchable(catalog: Catalog) -> dict[str, Verdict]:
    return catalog.having(_is_searchable)


def layers(catalog: Catalog) -> list[Catalog]:
    """The user's skills, which all workspaces share an index of; then the workspace's, if it has any."""
    return [catalog.common] if catalog.is_common else [catalog.common, catalog]


@per_verdicts
def own_skills(layer: Catalog) -> dict[str, Verdict]:
    if layer.is_common or not layer.common.winners:
        return searchable(layer)
    return {name: each for name, each in layer.own.items() if _is_searchable(each)}


def _is_searchable(verdict: Verdict) -> bool:
    return not (verdict.state == "disabled" or verdict.held or verdict.skill.manual_only)


def content_key(verdict: Verdict) -> str:
    """Differs whenever the text that is searched does."""
    file = verdict.file
    if file.skill and file.skill.description == verdict.description:
        return file.digest + verdict.name
    return f"{file.digest}{verdict.name}\n{verdict.description}"
