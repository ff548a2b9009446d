"""What the user should hear beside a block: never silent about a skill."""

from openskilld.engine.catalog import Catalog
from openskilld.library.root import USER_LEVEL
from openskilld.pipeline.fit import Block
from openskilld.text import counted, some_of


def cut_notices(block: Block, omitted: list[str], budget: int) -> list[str]:
    cuts = [
        f"{len(names):,} {how}" + (f" ({some_of(names)})" if names is not block.shortened else "")
        for names, how in ((block.shortened, "shortened"), (block.named, "by name only"), (omitted, "left out"))
        if names
    ]
    if not cuts:
        return []
    return [f"To fit the budget of {budget:,} characters: {', '.join(cuts)}. See `openskilld list`."]


def catalog_notices(catalog: Catalog) -> list[str]:
    """About the set-up and the skills, whatever the budget."""
    failures = [
        f"Plugin {plugin.name} failed ({plugin.error}). See `openskilld plugins`."
        for plugin in catalog.settings.plugins.failures()
    ]
    installs = catalog.remember("install notices", lambda: _installs(catalog))
    return [*catalog.settings.problems, *failures, *catalog.warnings, *_untrusted_shadows(catalog), *installs]


def unusable_notices(catalog: Catalog) -> list[str]:
    unusable = [
        f"{counted(catalog.counts[state], 'skill')} {state}"
        for state in ("blocked", "invalid")
        if catalog.counts[state]
    ]
    return [f"Not in the block: {' and '.join(unusable)}. See `openskilld list`."] if unusable else []


def _installs(catalog: Catalog) -> list[str]:
    if not any(verdict.has_recipes and verdict.lacks_binary for verdict in catalog.winners.values()):
        return []
    from openskilld.install.story import install_notices

    return install_notices(catalog)


def _untrusted_shadows(catalog: Catalog) -> list[str]:
    names = {
        loser.name: None
        for loser in catalog.others
        if loser.state == "shadowed"
        and loser.root.source in USER_LEVEL
        and not catalog.winners[loser.name].root.trusted
    }
    if not names:
        return []
    command = catalog.winners[next(iter(names))].root.trust_command()
    return [
        f"This untrusted workspace shadows your own {some_of(list(names), 10)}. "
        f"See `openskilld why NAME`; if that is what you want, run `{command}`."
    ]
