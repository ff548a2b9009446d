"""When the daemon installs: at once for a newly saved skill, within an hourly allowance, and else on first need."""

import os
import time

from openskilld.base.places import Places
from openskilld.base.records import timestamp
from openskilld.engine.catalog import Catalog
from openskilld.features.install.consent import approved_at
from openskilld.features.install.record import InstallRecord, installs_record, recorded_installs
from openskilld.features.install.step import Step

HOUR = 60 * 60
EARLY_AN_HOUR = 10  # installs begun before any need


def is_new(catalog: Catalog, step: Step, watching_since: float) -> bool:
    """
    Whether its recipe was saved or approved within the hour. Those that the allowance leaves out are no longer new
    when it has room again, so a copy of a whole registry is not installed for by degrees.
    """
    files = [step.verdict.file.path, *([catalog.machine.places.config_file] if step.recipe.from_config else [])]
    saved = max(_saved_at(file, watching_since) for file in files)
    return time.time() - max(saved, approved_at(step.verdict.root, recorded_installs(catalog))) < HOUR


def may_begin_early(places: Places, key: str) -> bool:
    """Takes one from the allowance, which is kept on disk so that a restart does not renew it."""

    def recent(record: InstallRecord) -> dict[str, float]:
        return {key: at for key, at in record.early.items() if abs(time.time() - at) < HOUR}

    if key in (early := recent(installs_record(places).read())) or len(early) >= EARLY_AN_HOUR:
        return key in early
    with installs_record(places).edit() as record:
        record.early = recent(record) | {key: time.time()}
    return True


def is_worth_trying(step: Step) -> bool:
    """For a skill that is needed. What has been given up on gets another try once an hour."""
    return step.unasked or (step.allowed and step.entry is not None and step.entry.at < timestamp(time.time() - HOUR))


def _saved_at(path: str, watching_since: float) -> float:
    try:
        status = os.stat(path)
    except OSError:
        return 0
    # A copy can keep an old modification time. The change time shows it arrive, but a restore moves that too.
    return status.st_ctime if status.st_ctime > watching_since else status.st_mtime
