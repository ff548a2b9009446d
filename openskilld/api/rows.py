"""One skill file as the API describes it."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict, get_args

from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.git.origin import Origins
from openskilld.features.libraries.status import LibraryRow, LibraryStatus, library_row
from openskilld.features.usage.counts import Usage, Uses
from openskilld.features.usage.importance import Importance, importance
from openskilld.pipeline.block import build_block
from openskilld.pipeline.fit import Fitted
from openskilld.pipeline.format import Format
from openskilld.pipeline.verdict import State, Verdict

Appearance = Literal["full", "shortened", "named", "omitted"]
_KINDS = ("bins", "any_bins", "env", "config", "os")
_NOTHING_MISSING: dict[str, list[str]] = {kind: [] for kind in _KINDS}


class HeldLine(TypedDict):
    rule: str
    line: int
    excerpt: str  # for the user, and never for a model


class SkillRow(TypedDict):
    name: str
    description: str
    path: str
    source: str
    origin: str  # the repository, plugin or tool that it came from
    state: State
    reason: str
    missing: dict[str, list[str]]
    libraries: LibraryRow | None  # what its scripts need, and whether that is there
    warnings: list[str]
    appears: Appearance | None
    cost: int  # characters in the block
    pinned: bool
    manual_only: bool
    trusted: bool
    held: list[HeldLine]
    uses: int
    last_used: str | None
    via: NotRequired[Literal["agent", "hook", "mcp"] | None]  # with `agent`: whose list holds it


def missing(verdict: Verdict) -> dict[str, list[str]]:
    if not verdict.lacks:
        return _NOTHING_MISSING
    kinds = dict.fromkeys((*_KINDS, *(lack.kind for lack in verdict.lacks if lack.names)))
    return {kind: [name for lack in verdict.lacks if lack.kind == kind for name in lack.names] for kind in kinds}


def fitted(catalog: Catalog, budget: int, format: Format) -> tuple[Fitted, list[str]]:
    """The block for no particular message, and the names left out of it."""
    return _fitted(catalog, importance(catalog), budget, format)


def appearances(catalog: Catalog, budget: int, format: Format) -> dict[str, tuple[Appearance, int]]:
    """How each name appears in that block, and at what cost."""
    return _appearances(catalog, importance(catalog), budget, format)


@per_verdicts
def _fitted(catalog: Catalog, order: Importance, budget: int, format: Format) -> tuple[Fitted, list[str]]:
    return build_block(order.ordered, format, budget, catalog.paths, favoured=order.favoured)


@per_verdicts
def _appearances(catalog: Catalog, order: Importance, budget: int, format: Format) -> dict[str, tuple[Appearance, int]]:
    block, omitted = _fitted(catalog, order, budget, format)
    lists = zip(get_args(Appearance), (block.full, block.shortened, block.named, omitted), strict=True)
    return {name: (how, block.costs.get(name, 0)) for how, names in lists for name in names}


def skill_row(
    verdict: Verdict,
    appears: Mapping[str, tuple[Appearance, int]],
    origins: Origins,
    counts: Usage,
    libraries: list[LibraryStatus],
) -> SkillRow:
    uses, last_used = Uses() if verdict.state in ("shadowed", "invalid") else counts.of(verdict.name)
    skill = verdict.file.skill
    how, cost = (verdict.state == "ready" and appears.get(verdict.name)) or (None, 0)
    return {
        "name": verdict.name,
        "description": verdict.description,
        "path": verdict.file.path,
        "source": verdict.root.source,
        "origin": origins.of(verdict),
        "state": verdict.state,
        "reason": verdict.reason,
        "missing": missing(verdict),
        "libraries": library_row(libraries) if libraries else None,
        "warnings": list(map(str, skill.warnings)) if skill else [],
        "appears": how,
        "cost": cost,
        "pinned": verdict.pinned,
        "manual_only": skill is not None and skill.manual_only,
        "trusted": verdict.root.trusted,
        "held": [{"rule": each.rule, "line": each.line, "excerpt": each.excerpt} for each in verdict.held[:10]],
        "uses": uses,
        "last_used": last_used,
    }
