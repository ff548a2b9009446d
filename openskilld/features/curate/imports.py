"""Making an import's changes, and taking them back without losing what the user has changed since."""

import functools
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.text import counted, some_of
from openskilld.features.curate.config_file import as_spelt, as_written, change_config, config_lock, written_config
from openskilld.features.curate.scope import Curated
from openskilld.features.curate.yaml_edit import Change, Unset, Without
from openskilld.settings.config import load_config
from openskilld.settings.secrets import Secret, secrets_record
from openskilld.skill.model import Value


class ImportPlan(Struct):
    """What is already set here stays as it is, so a second import has nothing to take."""

    items: list[tuple[str, str]] = []  # each a kind and what it is, with no secret in it
    left: list[str] = []  # what is not taken, and why
    patch: dict[str, Any] = {}
    secrets: dict[tuple[str, str], Secret] = {}

    def put(self, *path: str, value: object) -> None:
        functools.reduce(lambda level, key: level.setdefault(key, {}), path[:-1], self.patch)[path[-1]] = value


class Taken(Struct, forbid_unknown_fields=True):
    """What one import wrote. Each secret is a skill and a variable."""

    patch: dict[str, Any] = {}
    secrets: list[tuple[str, str]] = []


class Imports(Struct, forbid_unknown_fields=True):
    openclaw: list[tuple[str, str]] = []  # ever taken, so that `doctor` does not point again to what was undone
    undoable: list[Taken] = []  # the latest last


def imports_record(places: Places) -> Record[Imports]:
    return Record(os.path.join(places.data, "imports.json"), Imports)


def summary(items: list[tuple[str, str]]) -> str:
    return ", ".join(counted(count, kind) for kind, count in Counter(kind for kind, _ in items).items())


def take(plan: ImportPlan, places: Places) -> Curated:
    with config_lock(places), imports_record(places).edit() as imports, secrets_record(places).edit() as record:
        if plan.patch:
            change_config(places, plan.patch)
        for (name, variable), secret in plan.secrets.items():
            record.skills.setdefault(name, {}).setdefault(variable, replace(secret, imported=True))
        imports.openclaw = sorted({*imports.openclaw, *plan.items})
        imports.undoable.append(Taken(plan.patch, list(plan.secrets)))
    return Curated(f"Took {summary(plan.items)}.", undo="openskilld import openclaw --undo")


def take_back(places: Places) -> Curated:
    """Removes each setting and secret of the latest import that is still as the import left it."""
    with config_lock(places), imports_record(places).edit() as imports, secrets_record(places).edit() as record:
        if not imports.undoable:
            return Curated("Nothing changed: there is no import to undo.")
        taken, kept, removed = imports.undoable.pop(), [], 0
        reverse = ImportPlan()
        for path, change in _reversed(taken, places):
            if change is None:
                kept.append(f"`{'.'.join(path)}`")
            else:
                reverse.put(*path, value=change)
                removed += 1
        if reverse.patch:
            change_config(places, reverse.patch)
        keys = 0
        for name, variable in taken.secrets:
            stored = record.skills.get(name, {})
            if variable in stored and stored[variable].imported:
                del stored[variable]
                keys += 1
            elif variable in stored:
                kept.append(f"{variable} for {name}")
        record.skills = {name: stored for name, stored in record.skills.items() if stored}
    done = f"Undid the import: removed {counted(removed, 'setting')} and {counted(keys, 'key')}."
    notes = [f"Kept what you have changed or come to use since: {some_of(kept, 8)}."] * bool(kept)
    return Curated(done, notes, "openskilld import openclaw")


def _reversed(taken: Taken, places: Places) -> Iterator[tuple[tuple[str, ...], Change | None]]:
    """For each key that the import set and that is still there, what removes it; None if it has to stay."""
    projects, written = load_config(places).projects, written_config(places)
    found = list(_still_there(as_spelt(taken.patch, written, places), written))
    # A repository's default profile must exist, so one that the user has chosen since stays whole.
    users = Counter(project.profile for project in projects.values())
    users.subtract(value for path, value, now in found if path[::2] == ("projects", "profile") and now == value)
    for path, value, now in found:
        if path == ("sources", "extra"):
            rest = [str(folder) for folder in (now if isinstance(now, list) else [now]) if folder not in value]
            yield path, Without(value, rest) if rest else Unset([])
        elif now != as_written(value) or (path[0] == "profiles" and users[path[1]] > 0):
            yield path, None
        else:
            yield path, Unset(value if path[0] == "profiles" else True if path[-1] == "enabled" else "")


def _still_there(patch: Any, written: Value, *path: str) -> Iterator[tuple[tuple[str, ...], Any, Value]]:
    """Each key's path, its value in the patch, and its value now."""
    if not isinstance(patch, dict):
        yield path, patch, written
    elif isinstance(written, dict):
        for key in patch:
            if key in written:
                yield from _still_there(patch[key], written[key], *path, key)
