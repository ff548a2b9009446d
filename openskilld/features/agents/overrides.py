"""
Our entries among the user's in an agent's `settings.json`, by which its own list is trimmed: Claude Code's object
`skillOverrides`, or Copilot's list `disabledSkills`. An entry is ours only while it has the value that we recorded.
"""

import glob
import os
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import remove_drafts
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.stamps import Disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import SettingsFile, is_read_only, read_text, refusal
from openskilld.pipeline.verdict import Verdict

OBJECT_KEY, LIST_KEY = "skillOverrides", "disabledSkills"
NAME_ONLY = "name-only"
# Not `off`, with which Claude Code refuses a typed command before we can give the reason.
UNLISTED = "user-invocable-only"


class Overrides(Struct, forbid_unknown_fields=True, omit_defaults=True):
    named: list[str] = []
    crowded_out: list[str] = []
    withheld: list[str] = []

    @property
    def values(self) -> dict[str, str]:
        return dict.fromkeys(self.named, NAME_ONLY) | dict.fromkeys((*self.crowded_out, *self.withheld), UNLISTED)


class Written(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What we put in one settings file."""

    now: Overrides | None = None
    before: Overrides | None = None  # only while the file is being changed
    made_key: bool = False
    made_file: bool = False

    def ours(self, found: Mapping[str, Any]) -> set[str]:
        versions = filter(None, (self.now, self.before))
        return {name for each in versions for name, value in each.values.items() if found.get(name) == value}


def is_never_usable(verdict: Verdict) -> bool:
    """In any project, whatever its PATH and variables."""
    return verdict.state == "disabled" or bool(verdict.held) or any(lack.kind == "os" for lack in verdict.lacks)


def off_everywhere(catalog: Catalog) -> list[str]:
    """Names that the config turns off and that only a project can have."""
    off = [name for name, entry in catalog.settings.config.skills.items() if not entry.enabled]
    return [name for name in off if name not in catalog.winners and not glob.has_magic(name)]


def overrides_in(settings: Mapping[str, Any], key: str = OBJECT_KEY) -> dict[str, object]:
    found = settings.get(key)
    return (
        dict.fromkeys(map(str, found), UNLISTED)
        if isinstance(found, list)
        else found
        if isinstance(found, dict)
        else {}
    )


def written_to(places: Places, folder: str, disk: Disk) -> Written:
    """Where the record cannot be read, every entry counts as the user's."""
    try:
        return _record(places).read(disk).get(folder, Written())
    except OpenskilldError:
        return Written()


def write_overrides(places: Places, folder: str, key: str, wanted: Overrides) -> None:
    """Call it under the lock of the connections."""
    record = _record(places)
    remove_drafts(record.path)
    written = (everything := record.read()).get(folder, Written())
    edit, after = _edit(folder, key, written, wanted)
    if edit.before != edit.after:
        if is_read_only(edit.path):
            return
        record.write(everything | {folder: replace(after, before=written.now)})
        try:
            # The agent writes this file too, and takes no lock of ours.
            if read_text(edit.path) != edit.before:
                raise refusal(edit.path, "it is being changed")
            edit.write()
        except BaseException:
            record.write(everything)
            raise
    if edit.before != edit.after or written != after:
        record.write(everything | {folder: after})


def removal(places: Places, folder: str, key: str) -> list[FileEdit]:
    """The settings without our entries, and then the record without them."""
    record = _record(places)
    if (written := (everything := record.read()).pop(folder, None)) is None:
        return []
    rest = FileEdit(record.path, read_text(record.path), record.text(everything) if everything else None)
    return [edit for edit in (_edit(folder, key, written, Overrides())[0], rest) if edit.before != edit.after]


def _record(places: Places) -> Record[dict[str, Written]]:
    """By settings folder."""
    return Record(os.path.join(places.data, "overrides.json"), dict[str, Written])


def _edit(folder: str, key: str, written: Written, wanted: Overrides) -> tuple[FileEdit, Written]:
    text = read_text(path := f"{folder}/settings.json")
    document = SettingsFile(path, text or "")
    found = overrides_in(document.value, key)
    ours = written.ours(found)
    values = {name: value for name, value in sorted(wanted.values.items()) if name in ours or name not in found}
    # A name that the user has an entry for is not recorded, or theirs would become ours if it had the same value.
    kept = Overrides(*([name for name in names if name in values] for names in astuple(wanted)))
    after = Written(kept if values else None, None, written.made_key, written.made_file)
    if values == {name: found[name] for name in ours}:
        return FileEdit(path, text, text), after
    entries = values if key == OBJECT_KEY else list(values)
    if key not in document.value:
        document.put((key,), entries)
        after = replace(after, made_key=True, made_file=text is None)
    elif type(document.value[key]) is not type(entries):
        raise refusal(path, f"`{key}` is not {'an object' if key == OBJECT_KEY else 'a list'}")
    elif written.made_key and not values and ours == found.keys():
        document.drop((key,))
        return FileEdit(path, text, None if written.made_file and not document.value else document.text), Written()
    else:
        document.exchange((key,), ours, entries)
    return FileEdit(path, text, document.text), after
