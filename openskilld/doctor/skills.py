"""Checks of the config and of the skills that it leads to."""

import os
from collections.abc import Iterator, Mapping

from openskilld.client.session import Session
from openskilld.doctor.finding import Finding
from openskilld.errors import OpenskilldError
from openskilld.settings.config import load_config
from openskilld.settings.places import Places
from openskilld.text import counted, some_of

_SHOWN = 20


def check_config(places: Places) -> Iterator[Finding]:
    try:
        config = load_config(places)
    except OpenskilldError as error:
        yield Finding("config", "error", error.message)
        return
    exists = os.path.exists(places.config_file)
    yield Finding("config", "ok", places.config_file if exists else f"defaults; there is no {places.config_file}")
    for folder in config.sources.extra:
        if not os.path.isdir(folder):
            yield Finding(
                "config", "warning", f"{folder} is not a folder", "create it, or take it out of `sources.extra`"
            )


def check_skills(keys: Mapping[str, object]) -> Iterator[Finding]:
    try:
        reply = Session().ask("/v1/skills", keys)
    except OpenskilldError as error:
        if error.status == 400:
            raise
        cause = "the config is broken" if error.code == "bad_config" else error.message
        yield Finding("skills", "error", f"not checked: {cause}")
        return
    ready, blocked, invalid = (
        [s for s in reply["skills"] if s["state"] == state] for state in ("ready", "blocked", "invalid")
    )
    yield Finding("skills", "ok", f"{counted(len(ready), 'skill')} ready")
    if blocked:
        names = some_of([skill["name"] for skill in blocked], 5)
        yield Finding("skills", "ok", f"{len(blocked):,} blocked by a gate: {names}; `openskilld why NAME` says which")
    for skill in invalid[:_SHOWN]:
        yield Finding(
            "skills", "warning", f"invalid: {skill['reason']}", "mend the file; it loads as soon as it is saved"
        )
    if more := len(invalid[_SHOWN:]):
        yield Finding("skills", "warning", f"{more:,} more are invalid", "see `openskilld list`")
    # Each notice carries its own next step.
    yield from (Finding("notices", "warning", notice) for notice in reply["notices"])
