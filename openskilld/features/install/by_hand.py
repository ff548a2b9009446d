"""What only the user's own commands do to an install: put it on their shell's PATH, and remove it."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import timestamp
from openskilld.engine.catalog import Catalog
from openskilld.features.install import store
from openskilld.features.install.installer import Installer
from openskilld.features.install.perform import as_root, environment_for
from openskilld.features.install.plan import recipes_by_key
from openskilld.features.install.process import ProcessRunner
from openskilld.features.install.record import InstallEntry, installs_record, open_log
from openskilld.pipeline.verdict import Verdict


def adopt(places: Places, verdict: Verdict) -> None:
    """The user has asked for this skill's tools: `shellenv` may expose them, and no earlier `uninstall` holds."""
    removed = (entry for entry in installs_record(places).read().installs.values() if entry.state == "removed")
    if not verdict.root.trusted or not (verdict.tools or any(verdict.name in entry.skills for entry in removed)):
        return
    keys = set(map(os.path.basename, verdict.tools))
    with installs_record(places).edit() as record:
        for key, entry in record.installs.items():
            if entry.state == "removed":
                entry.skills = [name for name in entry.skills if name != verdict.name]
            elif key in keys:
                entry.by_hand, entry.skills = True, sorted({*entry.skills, verdict.name})
                store.expose(places, key, entry.bins)


def installs_of(catalog: Catalog, name: str) -> dict[str, InstallEntry]:
    """What was installed or tried for a skill, which may have been deleted since."""
    keys: set[str] = set()
    if (verdict := catalog.lookup(name)) and verdict.root.trusted:
        name, keys = verdict.name, set(recipes_by_key(catalog, verdict))
    installs = installs_record(catalog.machine.places).read().installs.items()
    return {key: entry for key, entry in installs if entry.state != "removed" and (key in keys or name in entry.skills)}


def removal_command(catalog: Catalog, entry: InstallEntry) -> list[str]:
    """Empty for a private tool, which is only a folder to delete."""
    installer = installer_of(catalog, entry)
    command = installer.removal(entry.packages) if entry.state == "installed" else []
    return [*as_root(installer, catalog, {}), *command] if command else []


def remove(catalog: Catalog, key: str, entry: InstallEntry, echo: Callable[[str], None]) -> None:
    """Raises `InstallFailed` if a package manager refuses."""
    places, installer = catalog.machine.places, installer_of(catalog, entry)
    with store.claimed(places, key):
        if removal_command(catalog, entry):
            with open_log(places, key) as log:
                environment, sudo = environment_for(catalog, installer), as_root(installer, catalog, {})
                runner = ProcessRunner(environment, "/", installer.seconds, log, echo, sudo=sudo)
                runner.run(installer.removal(entry.packages))
        # The files go first, which makes room on a full disk. An install that is planned meanwhile waits for
        # our claim, and then finds the record changed.
        store.unpublish(places, key)
        store.delete_unpublished(places, key)
        with installs_record(places).edit() as record:
            record.installs[key] = replace(entry, state="removed", at=timestamp(), error="", failures=0, retry_at=0)


def installer_of(catalog: Catalog, entry: InstallEntry) -> Installer:
    installer = catalog.settings.plugins.registered("register_installers").get(entry.installer)
    return installer if isinstance(installer, Installer) else Installer()
