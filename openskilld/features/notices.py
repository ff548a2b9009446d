"""What the user should hear beside a block: never silent about a skill."""

from openskilld.base.notice import Notice
from openskilld.base.text import counted, some_of
from openskilld.engine.cache import per_catalog, per_outline
from openskilld.engine.catalog import Catalog
from openskilld.features.audit.notices import safety_notices
from openskilld.features.curate.unmatched import allow_notices
from openskilld.pipeline.fit import Fitted
from openskilld.pipeline.verdict import Verdict

_SEE_LIST = "See `openskilld list`."


def cut_notices(block: Fitted, omitted: list[str], budget: int) -> list[Notice]:
    cuts = [
        f"{len(names):,} {how}" + (f" ({some_of(names)})" if names is not block.shortened else "")
        for names, how in ((block.shortened, "shortened"), (block.named, "by name only"), (omitted, "left out"))
        if names
    ]
    if not cuts:
        return []
    return [Notice("budget", f"To fit the budget of {budget:,} characters: {', '.join(cuts)}.", _SEE_LIST)]


def catalog_notices(catalog: Catalog) -> tuple[Notice, ...]:
    """About the set-up and the skills, whatever the budget. They can change while the catalog stays the same."""
    return (
        *(Notice("settings", problem) for problem in catalog.settings.problems),
        *(
            Notice("plugins", f"Plugin {plugin.name} failed ({plugin.error}).", "See `openskilld plugins`.")
            for plugin in catalog.settings.plugins.failures()
        ),
        *(Notice("sources", warning) for warning in catalog.warnings),
        *safety_notices(catalog),
        *allow_notices(catalog),
        *_installs(catalog),
    )


def unusable_notices(catalog: Catalog) -> list[Notice]:
    unusable = [
        f"{counted(catalog.counts[state], 'skill')} {state}"
        for state in ("blocked", "invalid")
        if catalog.counts[state]
    ]
    return [Notice("unusable", f"Not in the block: {' and '.join(unusable)}.", _SEE_LIST)] if unusable else []


@per_catalog
def _installs(catalog: Catalog) -> list[Notice]:
    if not _awaits_tools(catalog):
        return []
    from openskilld.features.install.explain import install_notices

    return install_notices(catalog)


@per_outline
def _awaits_tools(catalog: Catalog) -> bool:
    return bool(catalog.where(_may_be_installed_for))


def _may_be_installed_for(verdict: Verdict) -> bool:
    return verdict.has_recipes and verdict.lacks_binary
