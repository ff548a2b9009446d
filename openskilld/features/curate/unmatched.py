"""Names and globs in the config that match no skill, and so do nothing."""

from collections.abc import Iterable

from msgspec import Struct

from openskilld.base.errors import nearest
from openskilld.base.globs import Globs, is_glob
from openskilld.base.names import name_key
from openskilld.base.notice import Notice
from openskilld.base.text import some_of
from openskilld.engine.cache import per_outline
from openskilld.engine.catalog import Catalog
from openskilld.settings.config import load_config
from openskilld.settings.projects import project_config


class Unmatched(Struct, frozen=True):
    key: str  # where in the config it stands
    word: str


def unmatched(catalog: Catalog) -> list[Unmatched]:
    """Another repository's own entries are left out, since its skills are not here."""
    config = load_config(catalog.machine.places)  # as written, without the names that only have stored secrets
    project = project_config(config, catalog.caller.workspace, catalog.machine.places.home)
    keys = {verdict.skill.needs.skill_key for verdict in catalog.winners.values()}
    names = {*catalog.winners, *(other.name for other in catalog.others)}
    known = {*names, *keys}
    found = [Unmatched("skills", word) for word in config.skills if word not in known]
    found += [Unmatched("projects", word) for word in project.skills if word not in known]
    for name, profile in config.profiles.items():
        found += [Unmatched(f"profiles.{name}.allow", word) for word in _idle(profile.allow or (), names, loose=False)]
        found += [Unmatched(f"profiles.{name}.deny", word) for word in _idle(profile.deny, names, loose=True)]
    return found


@per_outline
def allow_notices(catalog: Catalog) -> list[Notice]:
    """A slip in the `allow` list in use hides the skill that was meant."""
    allowed = catalog.profile.allow if len(catalog.caller.sources) > 1 else None
    if not (idle := allowed and _idle(allowed, set(catalog.winners), loose=False)):
        return []
    message = f"In the profile's `allow` list, no skill matches {some_of(idle, 5)}."
    return [Notice("profile", message, nearest(idle[0], catalog.winners).strip() or "See `openskilld list`.")]


def _idle(words: Iterable[str], names: set[str], *, loose: bool) -> list[str]:
    rest = sorted(set(words) - names)
    if loose:
        keys = set(map(name_key, names))
        rest = [word for word in rest if name_key(word) not in keys]
    return [word for word in rest if not (is_glob(word) and any(map(Globs([word], loose=loose).__contains__, names)))]
