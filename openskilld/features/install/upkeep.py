"""What is installed, for whom and at what size; and freeing what no skill needs."""

import os
from collections.abc import Iterator
from typing import TypedDict

from openskilld.base.text import without_credentials
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.install import store
from openskilld.features.install.by_hand import installer_of
from openskilld.features.install.plan import recipes_by_key
from openskilld.features.install.record import InstallEntry, InstallRecord, installs_record
from openskilld.features.install.space import disk_use


class ToolRow(TypedDict):
    recipe: str
    version: str
    bins: list[str]
    skills: list[str]  # that need it now
    installed_for: list[str]
    size: int  # bytes, counting files that it shares; 0 for a system package
    private: bool
    by_hand: bool
    at: str


class ToolsReport(TypedDict):
    tools: list[ToolRow]
    size: int  # of them all, each shared file once
    unasked_size: int
    max_size: int
    pruned: list[ToolRow]
    freed: int


def tools_report(engine: Engine, caller: Caller, prune: bool = False) -> ToolsReport:
    places = engine.places
    record = installs_record(places).read()
    needers = _needers(engine, caller, record)
    catalog = engine.catalog(caller)
    rows = {key: _row(catalog, key, entry, needers) for key, entry in record.installs.items()}
    pruned, freed = [], 0
    if prune and os.path.isdir(places.data):
        folders = (store.builds_folder(places), store.cache_folder(places))
        before = disk_use(folders)
        system = {key for key, row in rows.items() if not row["private"] and record.installs[key].state == "installed"}
        unneeded = [key for key, row in rows.items() if not row["skills"] and key not in system]
        pruned = [
            rows.pop(key) for key in _prune(engine, record, unneeded) if record.installs[key].state == "installed"
        ]
        freed = max(0, before - disk_use(folders))
    rows = {key: row for key, row in rows.items() if record.installs[key].state == "installed"}
    return {
        "tools": sorted(rows.values(), key=lambda row: (-row["size"], row["recipe"])),
        "size": disk_use(store.builds_folder(places, key) for key in rows),
        "unasked_size": disk_use(store.builds_folder(places, key) for key, row in rows.items() if not row["by_hand"]),
        "max_size": catalog.settings.config.install.max_size,
        "pruned": pruned,
        "freed": freed,
    }


def free_runtimes(engine: Engine) -> list[str]:
    """Deletes each private Python, Node or Go that no install runs on, and returns their keys."""
    places = engine.places
    store.sweep_all(places)
    with store.idle(places) as alone:  # one under way may be about to use it
        alone = alone and not store.has_unpublished(places)  # and so may an old build that a command runs from
        installs = installs_record(places).read().installs
        used = {key for entry in installs.values() if entry.state == "installed" for key in entry.uses}
        keys = [key for key, entry in installs.items() if alone and entry.runtime and key not in used]
        for key in keys:
            _forget(engine, key)
    store.sweep_all(places)
    return keys


def _prune(engine: Engine, record: InstallRecord, unneeded: list[str]) -> list[str]:
    places, keys = engine.places, []
    for key in unneeded:
        # The note of an `uninstall` stays, or the tool would come back with its skill.
        if not (
            record.installs[key].runtime or record.installs[key].state == "removed" or store.is_claimed(places, key)
        ):
            with store.claimed(places, key):
                _forget(engine, key)
            keys.append(key)
    return [*keys, *(key for key in free_runtimes(engine) if key in record.installs)]


def _forget(engine: Engine, key: str) -> None:
    store.unpublish(engine.places, key)
    store.delete_unpublished(engine.places, key)  # first, so that pruning can mend a full disk
    with installs_record(engine.places).edit() as record:
        record.installs.pop(key, None)


def _needers(engine: Engine, caller: Caller, record: InstallRecord) -> dict[str, set[str]]:
    """The skills that need each install. One that is turned off, shadowed or unreadable for now still counts."""
    needers: dict[str, set[str]] = {}
    seen = set()
    for catalog in _catalogs(engine, caller, record) if record.installs else ():
        for verdict in (*catalog.winners.values(), *catalog.others):
            if verdict.root.trusted and (verdict.file.path, verdict.config_keys) not in seen:
                seen.add((verdict.file.path, verdict.config_keys))
                unreadable = verdict.file.skill is None or verdict.skill.needs.unreadable
                earlier = (key for key, entry in record.installs.items() if verdict.name in entry.skills)
                for key in earlier if unreadable else recipes_by_key(catalog, verdict):
                    needers.setdefault(key, set()).add(verdict.name)
    for key, entry in record.installs.items():
        for runtime in entry.uses:
            needers.setdefault(runtime, set()).update(needers.get(key, ()))
    return needers


def _catalogs(engine: Engine, caller: Caller, record: InstallRecord) -> Iterator[Catalog]:
    """The user's own skills, and each workspace that may have had something installed."""
    yield (own := engine.catalog(Caller()))
    known = [each.workspaces for each in record.installs.values()] + [a.workspaces for a in record.approvals.values()]
    workspaces = {caller.workspace, *own.settings.trusted, *(folder for folders in known for folder in folders)}
    yield from (engine.catalog(Caller(folder)) for folder in workspaces if folder and os.path.isdir(folder))


def _row(catalog: Catalog, key: str, entry: InstallEntry, needers: dict[str, set[str]]) -> ToolRow:
    build = store.published_build(catalog.machine.places, key)
    return {
        "recipe": without_credentials(entry.recipe),
        "version": entry.version,
        "bins": entry.bins,
        "skills": sorted(needers.get(key, ())),
        "installed_for": entry.skills,
        "size": disk_use([build]) if build else 0,
        "private": installer_of(catalog, entry).private,
        "by_hand": entry.by_hand,
        "at": entry.at,
    }
