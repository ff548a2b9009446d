"""What `openskilld index` does."""

import time
from collections.abc import Callable

from openskilld.base.errors import OpenskilldError
from openskilld.engine.catalog import Catalog
from openskilld.features.search.fetch import fetch
from openskilld.features.search.find import PATIENT_SECONDS, Search
from openskilld.features.search.meaning import model_of
from openskilld.features.search.models import ModelProblem
from openskilld.features.search.question import searchable
from openskilld.features.search.report import SearchStatus, search_status

Report = Callable[[str, int, int | None], None]  # a step, and how far it has come of how much, if that is known


def index_everything(search: Search, catalog: Catalog, report: Report) -> SearchStatus:
    """Words come first, so that they are indexed even if the model cannot be had."""
    total = len(searchable(catalog))
    report("Indexing words", 0, None)
    search.index.settle(catalog)
    report("Indexing words", total, total)
    preparing = search.rankers.prepare(catalog)
    if model := model_of(catalog):
        if model.hub and isinstance(model.files(), ModelProblem):
            report(step := f"Fetching {model.name}", 0, None)
            fetch(model)
            report(step, 1, 1)
        search.meaning.awaited = True
        while waiting := search.meaning.embed(catalog, 4 * PATIENT_SECONDS):
            report("Embedding", max(0, total - waiting), total)
            time.sleep(0.1)
        if isinstance(problem := search.meaning.files(catalog), ModelProblem):
            raise OpenskilldError("no_model", f"Search goes by words alone, because {problem.why}; {problem.fix}.", 500)
        report("Embedding", total, total)
    for thread in preparing:
        thread.join()
    return search_status(search.meaning, catalog)
