"""Keeps the secrets under a name from a skill that an update brings by that name. They were meant for another."""

from collections.abc import Collection

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.text import some_of
from openskilld.features.git.source import Source
from openskilld.pipeline.holding import approve_command
from openskilld.settings.approvals import approvals_record
from openskilld.settings.config import load_config
from openskilld.settings.secrets import has_secrets, secrets_record, with_secrets
from openskilld.settings.trust import find_project, trust_record


def withhold_secrets(places: Places, source: Source, arriving: Collection[str]) -> list[str]:
    """Call it before those names are served. Returns notices."""
    if not (arriving and (scope := _scope(places, source))):
        return []
    try:
        entries = with_secrets(load_config(places), secrets_record(places).read()).skills
        names = sorted(name for name in arriving if has_secrets(entries.get(name)))
    except OpenskilldError:  # a daemon goes on with its last good config, where any of them may have secrets
        names = sorted(arriving)
    if not names:
        return []
    with approvals_record(places).edit() as record:
        names = [name for name in names if not record.of(scope, name).secrets.get(source.origin)]
        for name in names:
            record.decide_secrets(scope, name, source.origin, agreed=False)
    command = approve_command(names[0] if len(names) == 1 else "NAME")
    message = f"New here, so any secrets under the name are kept from: {some_of(names, 10)}."
    return [f"{message} If they are meant for it, run `{command}`."] if names else []


def _scope(places: Places, source: Source) -> str:
    """That of the source's roots. Empty in an untrusted workspace, which gets no secrets and where `trust` will ask."""
    if not source.project:
        return source.origin
    project = find_project(source.project, places.home)
    try:
        trusted = trust_record(places).read().folders
    except OpenskilldError:
        trusted = (project.top, project.main)
    if not project.trusted_by(trusted):
        return ""
    return project.main if project.main and project.main in trusted else project.top
