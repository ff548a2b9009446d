"""Gives `exec` a skill's secrets. It runs before each of an agent's commands, so it imports only what it must."""

from __future__ import annotations

import json
import os

from openskilld.base.errors import OpenskilldError

MAX_BYTES = 100_000  # Linux refuses a variable of more than 128 kB
API_KEY = "api_key"  # in place of a variable's name: whichever the skill calls its `primaryEnv`

_Entry = dict[str, dict[str, str]]  # for each variable, its `value` or its `command`


def secret_values(name: str, keys: list[str], variables: list[str], file: str) -> dict[str, str]:
    """
    The values of the variables that a skill gets from its config `keys`. A stored one beats a written one.
    `file` is the record of secrets, whose format the engine has just checked.
    """
    found = _stored(file, keys)
    if not all(any(variable in each for each in found) for variable in variables):
        found += _written(keys)
    values = {}
    for variable in variables:
        secret = next((each[key] for key in (variable, API_KEY) for each in found if key in each), {})
        values[variable] = _run(secret["command"], name, variable) if "command" in secret else secret.get("value", "")
    return values


def _stored(file: str, keys: list[str]) -> list[_Entry]:
    try:
        with open(file, "rb") as content:
            skills = json.load(content).get("skills", {})
        return [skills[key] for key in keys if key in skills]
    except FileNotFoundError:
        return []
    except (ValueError, AttributeError, TypeError):
        raise OpenskilldError("bad_record", f"Cannot read {file}. See `openskilld doctor`.", 500) from None


def _written(keys: list[str]) -> list[_Entry]:
    from openskilld.base.places import Places
    from openskilld.settings.config import load_config

    skills = load_config(Places.of_user()).skills
    entries = ({API_KEY: skills[key].api_key, **skills[key].env} for key in reversed(keys) if key in skills)
    return [{variable: {"value": value} for variable, value in each.items() if value.strip()} for each in entries]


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
