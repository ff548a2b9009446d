"""Our entries in Claude Code's `skillOverrides`. An entry is ours only while it has the value that we recorded."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import SettingsFile, read_text, refusal

KEY = "skillOverrides"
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

    def ours(self, found: Mapping[str, Any]) -> set[str]:
        versions = filter(None, (self.now, self.before))
        return {name for each in versions for name, value in each.values.items() if found.get(name) == value}


def overrides_record(places: Places) -> Record[dict[str, Written]]:
    """By settings folder."""
    return Record(os.path.join(places.data, "overrides.json"), dict[str, Written])


def overrides_in(settings: Mapping[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := settings.get(KEY), dict) else {}


def write_overrides(places: Places, folder: str, wanted: Overrides) -> None:
    """Call it under the lock of the connections."""
    record = overrides_record(places)
    written = (everything := record.read()).get(folder, Written())
    edit, made_key = _edit(folder, written, wanted.values)
    if edit.before != edit.after:
        record.write(everything | {folder: Written(wanted, written.now, made_key or written.made_key)})
        try:
            # Claude Code writes this file too, and takes no lock of ours.
            if read_text(edit.path) != edit.before:
                raise refusal(edit.path, "it is being changed")
            edit.write()
        except BaseException:
            record.write(everything)
            raise
    if edit.before != edit.after or written != Written(wanted, None, made_key):
        record.write(everything | {folder: Written(wanted, None, made_key)})


def removal(places: Places, folder: str) -> list[FileEdit]:
    """The settings without our entries, and then the record without them."""
    record = overrides_record(places)
    if (written := (everything := record.read()).pop(folder, None)) is None:
        return []
    rest = record.text(everything) if everything else None
    edits = [_edit(folder, written, {})[0], FileEdit(record.path, read_text(record.path), rest)]
    return [edit for edit in edits if edit.before != edit.after]


def _edit(folder: str, written: Written, wanted: dict[str, str]) -> tuple[FileEdit, bool]:
    """Also whether the key itself is then ours."""
    text = read_text(path := f"{folder}/settings.json")
    document = SettingsFile(path, text or "")
    found = overrides_in(document.value)
    ours = written.ours(found)
    wanted = {name: value for name, value in sorted(wanted.items()) if name in ours or name not in found}
    if text is None or wanted == {name: found[name] for name in ours}:
        return FileEdit(path, text, text), written.made_key
    made_key = written.made_key or KEY not in document.value
    if KEY not in document.value:
        document.put((KEY,), wanted)
    elif not isinstance(document.value[KEY], dict):
        raise refusal(path, f"`{KEY}` is not an object")
    elif made_key and not wanted and ours == found.keys():
        document.drop((KEY,))
        made_key = False
    else:
        document.exchange((KEY,), ours, wanted)
    return FileEdit(path, text, document.text), made_key
