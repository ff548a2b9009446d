"""Skills' secrets, stored apart from the config so that it can be shared. Only `exec` reads their values."""

import os
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.settings.config import Config, SkillConfig, load_config

MAX_BYTES = 100_000  # Linux refuses a variable of more than 128 kB
API_KEY = "api_key"  # in place of a variable's name: whichever the skill calls its `primaryEnv`
_STORED = "(stored)"


class Secret(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """A value, or a shell command that prints one."""

    value: str = ""
    command: str = ""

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


def secret_values(name: str, keys: Sequence[str], variables: Iterable[str]) -> dict[str, str]:
    """The values of the variables that a skill gets from its config `keys`. A stored one beats a written one."""
    places = Places.of_user()
    stored, configured = secrets_record(places).read().skills, load_config(places).skills
    found = [stored[key] for key in keys if key in stored]
    for own in (configured[key] for key in reversed(keys) if key in configured):
        written = {API_KEY: own.api_key, **own.env}
        found.append({variable: Secret(value) for variable, value in written.items() if value.strip()})
    values = {}
    for variable in variables:
        secret = next((each[key] for key in (variable, API_KEY) for each in found if key in each), Secret())
        values[variable] = _run(secret.command, name, variable, places) if secret.command else secret.value
    return values


def _run(command: str, name: str, variable: str, places: Places) -> str:
    import shlex
    import subprocess

    # Not in the workspace, whose files could stand in for the user's; and standard input is the skill's command's.
    done = subprocess.run(command, shell=True, cwd=places.home, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    value = done.stdout.rstrip(b"\r\n")
    if done.returncode:
        cause = f"exited with status {done.returncode}"
    elif not value.strip():
        cause = "printed nothing"
    elif b"\0" in value or len(value) > MAX_BYTES:
        cause = f"printed a NUL byte or more than {MAX_BYTES:,} bytes"
    else:
        return os.fsdecode(value)
    again = f"openskilld secret set {shlex.quote(name)} {variable}"
    message = f"The command that gives {variable} {cause}, so nothing was run. Unlock or mend it, or run `{again}`."
    raise OpenskilldError("secret_failed", message, 502)
