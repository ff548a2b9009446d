"""Skills' secrets, stored apart from the config so that it can be shared. Only `exec` reads their values."""

import os

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.settings.config import Config, SkillConfig
from openskilld.settings.secret_values import API_KEY

_STORED = "(stored)"


class Secret(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """A value, or a shell command that prints one."""

    value: str = ""
    command: str = ""
    imported: bool = False  # and not set since, so undoing the import may remove it

    def __repr__(self) -> str:
        return "Secret(...)"


class Secrets(Struct, forbid_unknown_fields=True):
    skills: dict[str, dict[str, Secret]] = {}  # by skill, then by variable


def secrets_record(places: Places) -> Record[Secrets]:
    return Record(os.path.join(places.data, "secrets.json"), Secrets)


def with_secrets(config: Config, secrets: Secrets) -> Config:
    """Each stored variable as if the config set it, so that one rule says who gets it. The values stay behind."""
    skills = dict(config.skills)
    for name, stored in secrets.skills.items():
        own = skills.get(name, SkillConfig())
        variables = dict.fromkeys(stored, _STORED)
        skills[name] = replace(own, api_key=variables.pop(API_KEY, own.api_key), env=own.env | variables)
    return replace(config, skills=skills)
