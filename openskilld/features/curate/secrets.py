"""Stores, removes and lists skills' secrets. No value is ever given back."""

import re

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, bad_request, nearest
from openskilld.base.names import normal_name
from openskilld.base.places import Places
from openskilld.base.text import some_of
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.audit.notices import is_kept_from_secrets, supplier
from openskilld.features.curate.config_file import CannotEdit, change_config, config_content, config_lock
from openskilld.features.curate.scope import Curated
from openskilld.features.curate.yaml_edit import Patch, Unset
from openskilld.pipeline.choices import command_line
from openskilld.pipeline.holding import approve_command
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.approvals import approvals_record
from openskilld.settings.config import load_config
from openskilld.settings.secret_values import API_KEY, MAX_BYTES
from openskilld.settings.secrets import Secret, has_secrets, secrets_record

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
    if is_kept_from_secrets(catalog, meant := verdict.displaced or verdict):
        # Someone who renews a key may not know that the name has changed hands.
        cause = f"{meant.name} now comes from {supplier(meant)}, and is kept from the secrets under that name"
        fix = f"Run `{approve_command(meant.name)}` if they are meant for it, or `openskilld prefer PATH` for another"
        raise OpenskilldError("withheld", f"Nothing was stored: {cause}. {fix}.", 409)
    return verdict


def set_secret(engine: Engine, caller: Caller, verdict: Verdict, variable: str, secret: Secret) -> Curated:
    text = secret.value or secret.command
    if not text.strip():
        raise bad_request("Nothing was stored, because it is empty.")
    if "\0" in text or len(text.encode(errors="replace")) > MAX_BYTES:
        raise bad_request(f"Nothing was stored: a variable cannot hold a NUL byte or more than {MAX_BYTES:,} bytes.")
    name, needs = verdict.name, verdict.skill.needs
    _dedicate(engine.catalog(caller), meant := verdict.displaced or verdict)
    with secrets_record(engine.places).edit() as record:
        stored = record.skills.setdefault(name, {})
        verb = "Replaced" if variable in stored else "Stored"
        stored[variable] = secret
    notes = [f"It is for the {name} from {supplier(meant)}."] if supplier(meant) else []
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


def _dedicate(catalog: Catalog, verdict: Verdict) -> None:
    """Lets this skill have the name's secrets. A first secret is not for namesakes that were given earlier ones."""
    name, root = verdict.name, verdict.root
    is_first = not has_secrets(catalog.settings.config.skills.get(name))
    if root.scope or (is_first and catalog.settings.approvals.scopes):
        with approvals_record(catalog.machine.places).edit() as record:
            for scope in record.scopes if is_first else ():
                for origin in record.of(scope, name).secrets:
                    record.decide_secrets(scope, name, origin, agreed=False)
            if root.scope:
                record.decide_secrets(root.scope, name, root.origin, agreed=True)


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


def move_secrets(places: Places) -> Curated:
    """Takes every `api_key` and `env` value out of the user's config. Each is stored before it is removed."""
    with config_lock(places):
        written = load_config(replace(places, site_config_file=places.config_file)).skills
        found = {name: {API_KEY: own.api_key, **own.env} for name, own in written.items()}
        values = {(name, key): value for name, each in found.items() for key, value in each.items() if value.strip()}
        if not values:
            return Curated(f"Nothing changed: {places.config_file} holds no `api_key` or `env`.")
        with secrets_record(places).edit() as record:
            for (name, variable), value in values.items():
                record.skills.setdefault(name, {}).setdefault(variable, Secret(value, moved=True))
        patch: Patch = {
            name: {"env": dict.fromkeys(written[name].env, Unset("")), API_KEY: Unset("")} for name, _ in values
        }
        try:
            change_config(places, {"skills": patch})
        except CannotEdit as error:
            raise OpenskilldError(
                error.code, f"They are stored, but {places.config_file} {error.cause}. Delete them there.", 409
            ) from None
        text = config_content(places.config_file).decode()
    moved = some_of([f"{variable} of {name}" for name, variable in values], 8)
    left = [f"{variable} of {name}" for (name, variable), value in values.items() if len(value) > 5 and value in text]
    notes = [f"The text of {some_of(left, 8)} is still in it, as in a comment or an anchor. Delete it there."] * bool(
        left
    )
    return Curated(f"Moved {moved} out of the config, to {secrets_record(places).path}.", notes)
