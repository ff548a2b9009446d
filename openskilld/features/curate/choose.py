"""The choices that a user makes by command: which skills are on, pinned, preferred or redescribed, and the profile."""

import os

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.globs import Globs, is_glob
from openskilld.base.text import counted, one_line, some_of
from openskilld.engine.catalog import Catalog
from openskilld.features.curate.config_file import portable
from openskilld.features.curate.scope import Curated, Scope
from openskilld.features.curate.yaml_edit import Unset
from openskilld.pipeline.choices import command_line, off_switches, place_of
from openskilld.pipeline.shorten import shorten
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.config import ProjectConfig, SkillConfig

SHORT_DESCRIPTION = 250
_NAMED = 8  # in one sentence
_NOTES = 5


class Switch(Struct, frozen=True):
    field: str
    value: bool
    past: str
    opposite: str


SWITCHES = {
    "enable": Switch("enabled", True, "enabled", "disable"),
    "disable": Switch("enabled", False, "disabled", "enable"),
    "pin": Switch("pin", True, "pinned", "unpin"),
    "unpin": Switch("pin", False, "unpinned", "pin"),
}


def switch(scope: Scope, command: str, words: list[str]) -> Curated:
    """A glob stands for the skills that match it now. If any word matches nothing, nothing is changed."""
    how, before = SWITCHES[command], scope.catalog()
    names = sorted({name for word in words for name in _meant(word, before, scope)})
    keys = {name: _keys_to_change(scope, how, name, before.winners.get(name)) for name in names}
    changed, same = [name for name in names if keys[name]], [name for name in names if not keys[name]]
    if changed:
        scope.change({"skills": {key: scope.setting(key, how.field, how.value) for n in changed for key in keys[n]}})
    after = scope.catalog()
    notes = [note for name in names if name in after.winners and (note := _caveat(command, after.winners[name], scope))]
    notes[_NOTES:] = (
        [f"The like holds for {len(notes) - _NOTES:,} more; see `openskilld list`."] if notes[_NOTES:] else []
    )
    if others := sorted(_differing(before, after) - set(names)):
        notes.append(f"This also changed {some_of(others, _NAMED)}, by a shared name or `skillKey`.")
    already = f"{some_of(same, _NAMED)} {'were' if same[1:] else 'was'} already {how.past}"
    if not changed:
        return Curated(f"Nothing changed: {already}{scope.where}.", notes)
    what = (
        f"{counted(len(changed), 'skill')}{scope.where}: {some_of(changed, _NAMED)}"
        if changed[1:]
        else changed[0] + scope.where
    )
    one_by_one = command_line(how.opposite, changed, *scope.options)
    at_once = [
        command_line(how.opposite, words, *scope.options),
        *[command_line(command, same, *scope.options)] * bool(same),
    ]
    undo = min(one_by_one, " && ".join(at_once), key=len)
    return Curated(f"{how.past.capitalize()} {what}.", [f"{already}."] * bool(same) + notes, undo)


def _meant(word: str, catalog: Catalog, scope: Scope) -> list[str]:
    """The config's own names count too, so that an entry can be undone after its skill has gone."""
    if word not in catalog.winners and word in scope.config.skills:
        return [word]
    if verdict := catalog.lookup(word):
        return [verdict.name]
    wanted = Globs([word], loose=True)
    if found := [name for name in catalog.winners if name in wanted]:
        return found
    problem = f"No skill matches {word!r}." if is_glob(word) else f"There is no skill named {word!r}."
    hint = nearest(word.strip("*"), catalog.winners) or " See `openskilld list`."
    # An unquoted glob that matches files reaches us as their names.
    quote = " Put a glob in quotes, or the shell expands it." if os.path.lexists(word) else ""
    raise OpenskilldError("unknown_skill", f"Nothing was changed. {problem}{hint}{quote}", 404)


def _keys_to_change(scope: Scope, how: Switch, name: str, verdict: Verdict | None) -> list[str]:
    """Either of a skill's name and its `skillKey` can turn it off or pin it."""
    keys = dict.fromkeys(off_switches(scope.config, name, verdict.skill) if verdict else [name])
    default = how.field == "enabled"
    set_by = [key for key in keys if getattr(scope.entry(key), how.field) != default]
    if how.value == default:
        return set_by
    return [] if name in set_by else [name]


def _differing(before: Catalog, after: Catalog) -> set[str]:
    old, new = (
        {(name, each.state, each.pinned) for name, each in catalog.winners.items()} for catalog in (before, after)
    )
    return {name for name, _, _ in old ^ new}


def _caveat(command: str, verdict: Verdict, scope: Scope) -> str:
    """Why the skill is not now as the user will expect."""
    name = verdict.name
    if command in ("enable", "pin") and verdict.state != "ready":
        fix = f"Fix: {verdict.fix}" if verdict.state == "disabled" else f"See `{command_line('why', [name])}`"
        return f"{name} is {verdict.state}: {verdict.reason}. {fix}."
    if command == "pin" and not verdict.pinned and not verdict.root.trusted:
        return f"The {name} here is not pinned until you run `{verdict.root.trust_command()}`."
    if command == "pin" and verdict.skill.manual_only:
        return f"{name} is manual only, so it stays out of the block."
    holds = {"disable": verdict.state == "disabled", "pin": verdict.pinned, "unpin": not verdict.pinned}
    if not holds.get(command, True) and not scope.project:
        return f"This repository has its own choice for {name}. Run `{command_line(command, [name], '--project')}`."
    return ""


def prefer(scope: Scope, path: str) -> Curated:
    """`path` is a skill's folder or file. It wins its name wherever it is among the candidates."""
    catalog, places = scope.catalog(), scope.engine.places
    chosen = _skill_at(catalog, path)
    name, place = chosen.name, place_of(chosen.file, chosen.root)
    earlier, winner = scope.entry(name).prefer, catalog.winners[name]
    if earlier == place:
        done, undo = f"Nothing changed: {portable(place, places)} was already preferred for {name}{scope.where}.", ""
    else:
        inherited = scope.beneath.skills.get(name, SkillConfig()).prefer
        scope.change(
            {
                "skills": {
                    name: {"prefer": Unset(portable(place, places)) if inherited == place else portable(place, places)}
                }
            }
        )
        loser = f", in place of {portable(place_of(winner.file, winner.root), places)}" if winner is not chosen else ""
        done = f"{name} now comes from {portable(place, places)}{scope.where}{loser}."
        back = (earlier, []) if earlier != inherited else (name, ["--clear"])
        undo = command_line("prefer", [back[0]], *back[1], *scope.options)
    now = scope.catalog().winners[name]
    if now.file.real_path != chosen.file.real_path:
        note = f"This repository prefers another. Run `{command_line('prefer', [place], '--project')}`."
    else:
        note = _caveat("enable", now, scope)
    return Curated(done, [note] * bool(note), undo)


def clear_preference(scope: Scope, word: str) -> Curated:
    """`word` is a skill's name, or the folder that is preferred."""
    real = os.path.realpath(word)
    names = [name for name, own in scope.config.skills.items() if own.prefer and os.path.realpath(own.prefer) == real]
    name = names[0] if names else _meant(word, scope.catalog(), scope)[0]
    earlier, inherited = scope.entry(name).prefer, scope.beneath.skills.get(name, SkillConfig()).prefer
    if earlier == inherited:
        return Curated(f"Nothing changed: you had preferred no folder for {name}{scope.where}.")
    scope.change({"skills": {name: {"prefer": Unset("")}}})
    now = scope.catalog().winners.get(name)
    notes = [f"It comes from {portable(place_of(now.file, now.root), scope.engine.places)}."] if now else []
    return Curated(
        f"Cleared your preference for {name}{scope.where}.", notes, command_line("prefer", [earlier], *scope.options)
    )


def _skill_at(catalog: Catalog, path: str) -> Verdict:
    real = os.path.realpath(os.path.expanduser(path))
    verdicts = (*catalog.winners.values(), *catalog.others)
    found = [each for each in verdicts if real == each.file.real_path] or [
        each for each in verdicts if real == os.path.realpath(place_of(each.file, each.root))
    ]
    if found and found[0].state != "invalid":
        return found[0]
    if found:
        message = f"That skill is invalid: {found[0].reason}. Mend it first."
    elif named := catalog.lookup(path):
        places = [place_of(each.file, each.root) for each in verdicts if each.name == named.name]
        message = f"Give the folder of the {named.name} that you want: {' or '.join(places)}."
    else:
        message = (
            f"No skill that is read here lies at {path}. `openskilld why NAME` shows the folders that bear a name."
        )
    raise OpenskilldError("unknown_skill", message, 404)


def set_profile(scope: Scope, name: str) -> Curated:
    """Makes `name` the repository's default profile. An empty one clears it."""
    if name:
        scope.config.profile(name)
    earlier = scope.config.projects.get(scope.project, ProjectConfig()).profile
    if earlier == name:
        return Curated(f"Nothing changed: the default profile{scope.where} was already {name or 'unset'}.")
    scope.change({"profile": name or Unset("")})
    done = f"The default profile{scope.where} is now {name}." if name else f"Cleared the default profile{scope.where}."
    undo = command_line("profile", [earlier] * bool(earlier), *["--clear"] * (not earlier), *scope.options[1:])
    return Curated(done, [f"{counted(scope.catalog().counts['ready'], 'skill')} ready here."], undo)


def describe(scope: Scope, word: str, text: str | None) -> Curated:
    """Replaces what the model reads about a skill. None shortens what is there, and empty text restores the skill's."""
    catalog = scope.catalog()
    verdict = catalog.find(word)
    name, keys = verdict.name, verdict.config_keys
    if text is None and (verdict.held or not verdict.root.trusted):
        # In the config its words would pass for the user's, and describe any other skill of that name too.
        message = (
            f"{name} is {'held' if verdict.held else 'untrusted'}, so its words stay out of your config. Give your own."
        )
        raise OpenskilldError("not_trusted", message, 403)
    key = next((key for key in reversed(keys) if scope.entry(key).description), name)
    earlier = scope.entry(key).description
    new = shorten(verdict.description, SHORT_DESCRIPTION) if text is None else one_line(text)
    if new == earlier or (text is None and new == verdict.description):
        return Curated(f"Nothing changed: that is how {name} is described already.")
    scope.change({"skills": {key: {"description": new or Unset("")}}})
    now = scope.catalog().find(name)
    undo = command_line("describe", [name, *filter(None, [earlier])], *["--clear"] * (not earlier), *scope.options)
    if not now.root.trusted and now.description == verdict.description != new:
        note = f"The {name} here keeps its own words until you run `{now.root.trust_command()}`."
        return Curated(f"{'Changed' if new else 'Cleared'} your description of {name}.", [note], undo)
    done = f"The description of {name} went from {len(verdict.description):,} to {len(now.description):,} characters:"
    return Curated(done, [now.description], undo)
