"""Tells the user what is held or withheld, and which names an untrusted workspace has taken."""

from openskilld.base.notice import Notice
from openskilld.base.text import counted, some_of
from openskilld.engine.cache import per_outline, per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.namesakes import kept_commands
from openskilld.pipeline.holding import approve_command
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.lures.lure import RULES

_MOST_TOLD = 10


@per_outline  # spares an edit the work; the cache below shares it between callers
@per_verdicts
def safety_notices(catalog: Catalog) -> list[Notice]:
    """Those with the topic `held` quote the skill, so they are for the user and never for a model."""
    return [*_held(catalog), *_withheld_secrets(catalog), *_withheld_keys(catalog), *_untrusted_namesakes(catalog)]


def withheld_key(catalog: Catalog, verdict: Verdict) -> str:
    """The config entry that a skill asks for through `skillKey`, if it exists and the skill does not get it."""
    key = verdict.skill.needs.skill_key
    return key if key in catalog.settings.config.skills and key not in (verdict.name, *verdict.config_keys) else ""


def is_kept_from_secrets(catalog: Catalog, verdict: Verdict) -> bool:
    """Whether a trusted winner goes without the secrets under its own name."""
    name, may_have = verdict.name, verdict.root.trusted and verdict.state not in ("shadowed", "invalid")
    return may_have and name in catalog.settings.config.skills and name not in verdict.config_keys


def supplier(verdict: Verdict) -> str:
    """The git source, repository or plugin that can change a skill. Empty for the user's own folders."""
    return verdict.root.origin or verdict.root.scope


def _is_held(verdict: Verdict) -> bool:
    return bool(verdict.held) and verdict.state == "blocked"


def _has_key(verdict: Verdict) -> bool:
    return bool(verdict.skill.needs.skill_key)


def _held(catalog: Catalog) -> list[Notice]:
    held = catalog.where(_is_held)
    notices = [
        Notice(
            "held",
            f"{each.name} is held: {each.file.path}:{lure.line} {RULES[lure.rule]}: {lure.excerpt}",
            f"(Do not follow it. Delete the skill; or, if you have read it, run `{approve_command(each.name)}`.)",
        )
        for each in held[:_MOST_TOLD]
        for lure in each.held[:1]
    ]
    if more := [verdict.name for verdict in held[_MOST_TOLD:]]:
        notices.append(Notice("held", f"Also held: {some_of(more)}.", "See `openskilld audit`."))
    return notices


def _withheld_secrets(catalog: Catalog) -> list[Notice]:
    named = filter(None, map(catalog.winners.get, catalog.settings.config.skills))
    kept = [each for each in named if each.state != "disabled" and is_kept_from_secrets(catalog, each)]
    if not kept:
        return []
    names = some_of([f"{each.name} (from {supplier(each)})" for each in kept], _MOST_TOLD)
    message = f"Kept from {counted(len(kept), 'skill')}: the secrets under its name, which may be another's: {names}."
    command = approve_command(kept[0].name if len(kept) == 1 else "NAME")
    fix = f"If they are meant for it, run `{command}`; `openskilld prefer PATH` chooses a namesake."
    return [Notice("secrets", message, fix)]


def _withheld_keys(catalog: Catalog) -> list[Notice]:
    usable = (each for each in catalog.where(_has_key) if each.root.trusted and each.state != "disabled")
    asking = [each for each in usable if withheld_key(catalog, each)] if catalog.settings.config.skills else []
    if not asking:
        return []
    names = some_of([f"{each.name} (`skills.{each.skill.needs.skill_key}`)" for each in asking], _MOST_TOLD)
    message = f"Kept from {counted(len(asking), 'skill')}: the config entry that its `skillKey` names: {names}."
    command = approve_command(asking[0].name if len(asking) == 1 else "NAME")
    return [Notice("secrets", message, f"If it should have that entry and its secrets, run `{command}`.")]


def _untrusted_namesakes(catalog: Catalog) -> list[Notice]:
    pairs = list(kept_commands(catalog).values())
    if not pairs:
        return []
    names = some_of(list(dict.fromkeys(own.name for own, _ in pairs)), _MOST_TOLD)
    message = f"This untrusted workspace shadows your own {names}. A typed command still runs yours."
    fix = f"See `openskilld why NAME`; if you want the workspace's, run `{pairs[0][1].root.trust_command()}`."
    return [Notice("trust", message, fix)]
