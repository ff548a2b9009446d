"""What `status` and `doctor` say of search."""

from typing import Literal, TypedDict

from openskilld.engine.catalog import Catalog
from openskilld.features.search.meaning import Meaning, model_of
from openskilld.features.search.models import ModelFiles, ModelProblem


class SearchStatus(TypedDict):
    state: Literal["ready", "embedding", "absent", "failed", "off"]
    model: str | None
    embedded: int  # skills that are found by meaning too
    skills: int
    reason: str | None  # why some or all are found by their words alone
    fix: str | None


def search_status(meaning: Meaning, catalog: Catalog) -> SearchStatus:
    meaning.try_out(catalog)
    model, files, (embedded, skills) = model_of(catalog), meaning.files(catalog), meaning.embedded(catalog)
    status: SearchStatus = {
        "state": "ready",
        "model": model.name if model else None,
        "embedded": embedded,
        "skills": skills,
        "reason": None,
        "fix": None,
    }
    if isinstance(files, ModelProblem):
        why = files.why
        if files.absent and not catalog.settings.config.install.auto:
            why += ", and `install.auto` is false"
        state: Literal["absent", "failed"] = "absent" if files.absent else "failed"
        return {**status, "state": state, "reason": f"words alone, because {why}", "fix": files.fix}
    if not isinstance(files, ModelFiles):
        return {**status, "state": "off", "reason": "words alone, because `search.model` is `none`"}
    if embedded < skills:
        reason = f"words alone for the {skills - embedded:,} that are not embedded yet"
        return {**status, "state": "embedding", "reason": reason, "fix": "wait, or run `openskilld index`"}
    return status
