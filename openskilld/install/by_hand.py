"""What only the user's own commands do to an install: put it on their shell's PATH, and remove it."""

import os
from collections.abc import Callable
from dataclasses import replace

from openskilld.engine.catalog import Catalog
from openskilld.install import store
from openskilld.install.installer import Installer
from openskilld.install.ledger import Entry, edit_ledger, read_ledger
from openskilld.install.perform import as_root, runner_for
from openskilld.install.tools import recipes_of
from openskilld.pipeline.judge import skill_config
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.places import Places
from openskilld.settings.records import timestamp


def adopt(places: Places, verdict: Verdict) -> None:
    """The user has asked for this skill's tools: `shellenv` may expose them, and no earlier `uninstall` holds."""
    if not verdict.has_recipes or not verdict.root.trusted:
        return
    keys = set(map(os.path.basename, verdict.tools))
    with edit_ledger(places) as ledger:
        for key, entry in ledger.installs.items():
            if entry.state == "removed":
                entry.skills = [name for name in entry.skills if name != verdict.name]
            elif key in keys:
                entry.by_hand, entry.skills = True, sorted({*entry.skills, verdict.name})
                store.expose(places, key, entry.bins)


def installs_of(catalog: Catalog, name: str) -> dict[str, Entry]:
    """What was installed or tried for a skill, which may have been deleted since."""
    keys = set()
    if (verdict := catalog.lookup(name)) and verdict.has_recipes and verdict.root.trusted:
        own = skill_config(catalog.settings.config, name := verdict.name, verdict.skill, verdict.root)
        keys = {recipe.key for recipe in recipes_of(verdict.skill, own)}
    installs = read_ledger(catalog.machine.places).installs.items()
    return {key: entry for key, entry in installs if entry.state != "removed" and (key in keys or name in entry.skills)}


def removal_command(catalog: Catalog, entry: Entry) -> list[str]:
    """Empty for a private tool, which is only a folder to delete."""
    installer = _installer(catalog, entry)
    command = installer.removal(entry.packages) if entry.state == "installed" else []
    return [*as_root(installer, catalog, {}), *command] if command else []


def remove(catalog: Catalog, key: str, entry: Entry, echo: Callable[[str], None]) -> None:
    """Raises `InstallFailed` if a package manager refuses."""
    places, installer = catalog.machine.places, _installer(catalog, entry)
    with store.claimed(places, key):
        if removal_command(catalog, entry):
            with runner_for(catalog, key, installer, {}, "/") as runner:
                runner.echo, runner.sudo = echo, as_root(installer, catalog, {})
                runner.run(installer.removal(entry.packages))
        # Recorded first, or the daemon would see the tool gone and put it back.
        with edit_ledger(places) as ledger:
            ledger.installs[key] = replace(entry, state="removed", at=timestamp(), error="", failures=0, retry_at=0)
        store.unpublish(places, key)


def _installer(catalog: Catalog, entry: Entry) -> Installer:
    installer = catalog.settings.plugins.registered("register_installers").get(entry.installer)
    return installer if isinstance(installer, Installer) else Installer()
