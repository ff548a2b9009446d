"""Gives `exec` a skill's secrets. It runs before each of an agent's commands, so it imports only what it must."""

import json
import os

from openskilld.base.errors import OpenskilldError
from openskilld.settings.locations import Location, value_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.settings.config import SkillConfig

MAX_BYTES = 100_000  # Linux refuses a variable of more than 128 kB
API_KEY = "api_key"  # in place of a variable's name: whichever the skill calls its `primaryEnv`

_Entry = dict[str, dict[str, str]]  # for each variable, its `value` or its `command`


def written_values(entry: SkillConfig) -> dict[str, str]:
    return {variable: value for variable, value in {API_KEY: entry.api_key, **entry.env}.items() if value.strip()}


def secret_values(
    name: str, keys: list[str], variables: list[str], file: str, written: dict[str, Location | None]
) -> dict[str, str]:
    """
    The values of the variables that a skill gets from its config `keys`. A stored one beats a written one.
    `file` is the record of secrets, whose format the engine has just checked. `written` is where the others stand.
    """
    stored, parsed = _stored(file, keys), dict[str, str]()

    def value_of(variable: str) -> str:
        for key in (variable, API_KEY):
            if secret := next((each[key] for each in stored if key in each), None):
                return _run(secret["command"], name, variable) if "command" in secret else secret.get("value", "")
            if key in written:
                if (location := written[key]) and (value := value_at(location)):
                    return value
                parsed.update(parsed or _parsed(keys))
                return parsed.get(key, "")
        return ""

    return {variable: value_of(variable) for variable in variables}


def _stored(file: str, keys: list[str]) -> list[_Entry]:
    try:
        with open(file, "rb") as content:
            skills = json.load(content).get("skills", {})
        return [skills[key] for key in keys if key in skills]
    except FileNotFoundError:
        return []
    except ValueError, AttributeError, TypeError:
        raise OpenskilldError("bad_record", f"Cannot read {file}. See `openskilld doctor`.", 500) from None


def _parsed(keys: list[str]) -> dict[str, str]:
    from openskilld.base.places import Places
    from openskilld.settings.config import load_config

    skills = load_config(Places.of_user()).skills
    return {name: value for key in keys if key in skills for name, value in written_values(skills[key]).items()}


def _run(command: str, name: str, variable: str) -> str:
    import shlex
    import subprocess

    # Not in the workspace, whose files could stand in for the user's; and standard input is the skill's command's.
    done = subprocess.run(
        command, shell=True, cwd=os.path.expanduser("~"), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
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
