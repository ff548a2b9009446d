"""Stores, removes and lists skills' secrets. No value is ever given back."""

import re

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, bad_request, nearest
from openskilld.base.names import normal_name
from openskilld.base.places import Places
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.curate.scope import Curated
from openskilld.pipeline.choices import command_line
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.config import load_config
from openskilld.settings.secrets import API_KEY, MAX_BYTES, Secret, secrets_record

VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class SecretRow(Struct, frozen=True):
    name: str
    variable: str
    kind: str  # `value`, `command`, or `config` for one that is written there


def skill_for_secret(catalog: Catalog, name: str, variable: str) -> Verdict:
    """Checks all that can be checked before the value is asked for."""
    if not VARIABLE.fullmatch(variable):
        raise bad_request(
            "VAR must be a variable's name alone, such as GITHUB_TOKEN. The value is asked for, or piped in."
        )
    verdict = catalog.find(name)
    if verdict.state == "invalid":
        raise OpenskilldError("invalid", f"That skill is invalid: {verdict.reason}. Mend it first.", 409)
    return verdict


def set_secret(engine: Engine, caller: Caller, verdict: Verdict, variable: str, secret: Secret) -> Curated:
    text = secret.value or secret.command
    if not text.strip():
        raise bad_request("Nothing was stored, because it is empty.")
    if "\0" in text or len(text.encode(errors="replace")) > MAX_BYTES:
        raise bad_request(f"Nothing was stored: a variable cannot hold a NUL byte or more than {MAX_BYTES:,} bytes.")
    name, needs = verdict.name, verdict.skill.needs
    with secrets_record(engine.places).edit() as record:
        stored = record.skills.setdefault(name, {})
        verb = "Replaced" if variable in stored else "Stored"
        stored[variable] = secret
    notes = []
    if (declared := [*needs.env, *filter(None, [needs.primary_env])]) and variable not in declared:
        notes.append(f"{name} does not ask for {variable}.{nearest(variable, declared)}")
    if (own := load_config(engine.places).skills.get(name)) and (
        variable in own.env or (own.api_key and variable == needs.primary_env)
    ):
        notes.append(f"The value in {engine.places.config_file} is no longer used, so you can delete it.")
    now = engine.catalog(caller).find(name)
    if not now.root.trusted:
        notes.append(f"The {name} here gets no secrets until you run `{now.root.trust_command()}`.")
    elif now.state != "ready":
        notes.append(f"{name} is still {now.state}: {now.reason}.")
    else:
        notes.append(f"{name} is ready. Only `{command_line('exec', [name])}` passes it on.")
    what = f"the command that gives {variable}" if secret.command else variable
    return Curated(
        f"{verb} {what} for {name}.", notes, command_line("secret unset", [name, variable]) if verb == "Stored" else ""
    )


def unset_secret(places: Places, name: str, variable: str | None) -> Curated:
    """Without a variable, all of that skill's. The skill need not exist any more."""
    name = normal_name(name)
    with secrets_record(places).edit() as record:
        stored = record.skills.get(name, {})
        removed = [each for each in stored if variable in (None, each)]
        if not removed:
            hint = nearest(variable or "", stored) if stored else nearest(name, record.skills)
            message = f"No such secret is stored for {name!r}.{hint} See `openskilld secret list`."
            raise OpenskilldError("unknown_secret", message, 404)
        for each in removed:
            del stored[each]
        if not stored:
            del record.skills[name]
    undo = " && ".join(command_line("secret set", [name, each]) for each in removed)
    return Curated(f"Removed {', '.join(removed)} from {name}.", undo=undo)


def list_secrets(places: Places) -> list[SecretRow]:
    rows = [
        SecretRow(name, variable, "command" if secret.command else "value")
        for name, stored in secrets_record(places).read().skills.items()
        for variable, secret in stored.items()
    ]
    for name, own in load_config(places).skills.items():
        rows += [SecretRow(name, variable, "config") for variable in (*own.env, *[API_KEY] * bool(own.api_key))]
    return sorted(rows, key=lambda row: (row.name, row.variable))
