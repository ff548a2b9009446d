"""What `add`, `update` and `remove` share."""

import os

from openskilld.base.places import Places
from openskilld.cli.output import notify, safe
from openskilld.features.git.source import Source
from openskilld.features.git.sources import GitSources
from openskilld.features.git.sync import Update
from openskilld.settings.config import load_config


def open_sources(places: Places) -> GitSources:
    sources = GitSources(places, load_config(places))
    notify(*sources.problems)
    return sources


def as_typed(word: str) -> str:
    """A repository's folder may be given from the current one. `owner/repo` always means GitHub."""
    is_relative = word.split("/")[0] in (".", "..") or ("/" not in word and ":" not in word and os.path.isdir(word))
    return os.path.abspath(word) if is_relative else word


def print_update(source: Source, update: Update) -> None:
    commit = update.commit[:12]
    if update.previous == update.commit:
        outcome = f"up to date at {commit}"
    else:
        outcome = f"{update.previous[:12]} -> {commit}" if update.previous else f"fetched {commit}"
    print(safe(f"{source.name}: {outcome} from {source.origin}"))
    for how, names in (("added", update.added), ("changed", update.changed), ("removed", update.removed)):
        for name in names:
            print(f"  {how:<8} {safe(name)}")
    notify(*update.notices)
