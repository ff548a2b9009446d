"""One skill file as the API describes it."""

from typing import Any

from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.block import build_block
from openskilld.pipeline.fit import Block
from openskilld.pipeline.verdict import Verdict

_KINDS = ("bins", "any_bins", "env", "config", "os")
_NOTHING_MISSING: dict[str, list[str]] = {kind: [] for kind in _KINDS}


def missing(verdict: Verdict) -> dict[str, list[str]]:
    if not verdict.lacks:
        return _NOTHING_MISSING
    kinds = dict.fromkeys((*_KINDS, *(lack.kind for lack in verdict.lacks if lack.names)))
    return {kind: [name for lack in verdict.lacks if lack.kind == kind for name in lack.names] for kind in kinds}


def fitted(catalog: Catalog, request: Request) -> tuple[Block, list[str]]:
    """The block that this request would get, and the names left out of it."""
    budget, format = catalog.budget(request.get("budget")), catalog.format(request.get("format"))
    key = ("fitted", budget, format.name)
    return catalog.remember(key, lambda: build_block(catalog.ordered, format, budget, catalog.paths))


def appearances(catalog: Catalog, request: Request) -> dict[str, str]:
    """How each name appears in the block: `full`, `shortened`, `named` or `omitted`."""

    def work_out() -> dict[str, str]:
        block, omitted = fitted(catalog, request)
        lists = {"full": block.full, "shortened": block.shortened, "named": block.named, "omitted": omitted}
        return {name: how for how, names in lists.items() for name in names}

    return catalog.remember(("appearances", request.get("budget"), request.get("format")), work_out)


def skill_row(verdict: Verdict, appears: dict[str, str]) -> dict[str, Any]:
    skill = verdict.file.skill
    manual_only = skill is not None and skill.manual_only
    return {
        "name": verdict.name,
        "description": verdict.description,
        "path": verdict.file.path,
        "source": verdict.root.source,
        "state": verdict.state,
        "reason": verdict.reason,
        "missing": missing(verdict),
        "warnings": list(skill.warnings) if skill else [],
        "appears": appears.get(verdict.name) if verdict.state == "ready" else None,
        "pinned": verdict.pinned,
        "manual_only": manual_only,
        "trusted": verdict.root.trusted,
    }
