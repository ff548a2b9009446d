"""Skills' secrets, stored apart from the config so that it can be shared. Only `exec` reads their values."""

import os

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.settings.config import Config, SkillConfig
from openskilld.settings.secret_values import API_KEY

# What stands for a stored value in the config.
_FOR_ONE_SKILL = "(stored for one skill)"
_FOR_THE_NAME = "(stored)"


class Secret(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """A value, or a shell command that prints one."""

    value: str = ""
    command: str = ""
    imported: bool = False  # and not set since, so undoing the import may remove it
    moved: bool = False  # out of the config, and not set since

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
        variables = {key: _FOR_THE_NAME if s.imported or s.moved else _FOR_ONE_SKILL for key, s in stored.items()}
        skills[name] = replace(own, api_key=variables.pop(API_KEY, own.api_key), env=own.env | variables)
    return replace(config, skills=skills)


def has_secrets(entry: SkillConfig | None) -> bool:
    return bool(entry and (entry.env or entry.api_key))


def is_for_one_skill(entry: SkillConfig) -> bool:
    """Whether `secret set` stored any of it, for the skill that the user had before them. A config has only a name."""
    return _FOR_ONE_SKILL in (entry.api_key, *entry.env.values())
