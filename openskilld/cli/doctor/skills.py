"""Checks of the config and of the skills that it leads to."""

import contextlib
import difflib
import os
from collections.abc import Iterator, Mapping

from openskilld.api.app import App
from openskilld.api.request import Request, read_request
from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.text import counted, some_of
from openskilld.cli.doctor.check import Check
from openskilld.client.session import Session
from openskilld.engine.caller import Caller
from openskilld.features.curate.openclaw import not_yet_taken
from openskilld.features.curate.openclaw_config import OpenClawFiles
from openskilld.features.curate.unmatched import unmatched
from openskilld.settings.config import load_config

_SHOWN = 20


def check_config(places: Places) -> Iterator[Check]:
    try:
        load_config(places)
    except OpenskilldError as error:
        yield Check("config", "error", error.message)
        return
    exists = os.path.exists(places.config_file)
    yield Check("config", "ok", places.config_file if exists else f"defaults; there is no {places.config_file}")


def check_skills(keys: Mapping[str, object]) -> Iterator[Check]:
    try:
        reply = Session().ask("/v1/skills", keys)
    except OpenskilldError as error:
        if error.status == 400:
            raise
        cause = "the config is broken" if error.code == "bad_config" else error.message
        yield Check("skills", "error", f"not checked: {cause}")
        return
    ready, blocked, invalid = (
        [s for s in reply["skills"] if s["state"] == state] for state in ("ready", "blocked", "invalid")
    )
    yield Check("skills", "ok", f"{counted(len(ready), 'skill')} ready")
    if blocked := [skill for skill in blocked if not skill["held"]]:
        names = some_of([skill["name"] for skill in blocked], 5)
        yield Check("skills", "ok", f"{len(blocked):,} blocked by a gate: {names}; `openskilld why NAME` says which")
    for skill in invalid[:_SHOWN]:
        yield Check(
            "skills", "warning", f"invalid: {skill['reason']}", "mend the file; it loads as soon as it is saved"
        )
    if more := len(invalid[_SHOWN:]):
        yield Check("skills", "warning", f"{more:,} more are invalid", "see `openskilld list`")
    yield from _unmatched_names(keys)
    yield from _openclaw()
    # Each notice carries its own next step.
    for notice, details in zip(reply["notices"], reply["notice_details"], strict=True):
        yield Check("held" if details["topic"] == "held" else "notices", "warning", notice)


def _unmatched_names(keys: Mapping[str, object]) -> Iterator[Check]:
    with contextlib.suppress(OpenskilldError):  # `check_config` reports a broken config
        catalog = App().engine.catalog(read_request(Request, keys).caller)
        others: list[str] = []
        for each in unmatched(catalog):
            if meant := len(others) < _SHOWN and difflib.get_close_matches(each.word, catalog.winners, 1, 0.75):
                detail = f"no skill here matches {each.word}, under `{each.key}`"
                yield Check("config", "warning", detail, f"if you meant {meant[0]}, correct it")
            else:
                others.append(f"{each.word} (`{each.key}`)")
        if others:
            detail = f"no skill here matches {some_of(others, _SHOWN)}"
            yield Check("config", "warning", detail, "remove what is not meant for another workspace")


def _openclaw() -> Iterator[Check]:
    openclaw = OpenClawFiles(Places.of_user().home, os.environ)
    try:
        if openclaw.is_present and (waiting := not_yet_taken(App().engine.catalog(Caller()), openclaw)):
            detail = f"OpenClaw has settings that do not apply here: {waiting}"
            yield Check("openclaw", "warning", detail, "run `openskilld import openclaw`")
    except OpenskilldError as error:
        yield Check("openclaw", "warning", error.message)
