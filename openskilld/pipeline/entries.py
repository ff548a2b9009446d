"""Which entries under `skills` in the config belong to a skill. They hold secrets, and a skill picks its own name."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import asdict, replace

from openskilld.base.names import name_key
from openskilld.discovery.root import Root
from openskilld.pipeline.merge import Merged
from openskilld.settings.approvals import Approvals
from openskilld.settings.config import Config, SkillConfig
from openskilld.settings.secrets import has_secrets, is_for_one_skill
from openskilld.skill.model import Skill

UNCONFIGURED = SkillConfig()


class Entries:
    def __init__(self, config: Config, approvals: Approvals, merged: Merged) -> None:
        self._config = config
        self._approvals = approvals
        self._merged = merged

    def keys(self, name: str, skill: Skill, root: Root) -> tuple[str, ...]:
        """The entry under its name, then the one under its `skillKey`, where they exist and it may have them."""
        if not root.trusted:
            return (name,) if name in self._config.skills and name_key(name) not in self._claims else ()
        by_name = (name,) if name in self._config.skills and self._may_have_own(name, root) else ()
        key = skill.needs.skill_key
        if key and key != name and key in self._config.skills and self._may_use(key, name, root):
            return (*by_name, key)
        return by_name

    def _may_have_own(self, name: str, root: Root) -> bool:
        """Where someone else can change the skills, any name can turn up, so winning one is not enough."""
        if not (root.scope and has_secrets(entry := self._config.skills[name])):
            return True
        return self._approvals.gives_secrets(root.scope, name, root.origin, undecided=not is_for_one_skill(entry))

    def _may_use(self, key: str, name: str, root: Root) -> bool:
        grant = self._approvals.of(root.scope, name)
        if grant.skill_key == key and grant.shares_key:
            return True
        return (not root.scope or grant.skill_key == key) and self._claims.get(name_key(key), {name}) == {name}

    @cached_property
    def _claims(self) -> dict[str, set[str]]:
        """The skills that go by each name or key. One that has no right to a key cannot take it from its owner."""
        merged, claims = self._merged, dict[str, set[str]]()
        for name, (file, root) in (*merged.winners.items(), *merged.shadowed):
            if root.trusted and file.skill:
                claims.setdefault(name_key(name), set()).add(name)
                key = file.skill.needs.skill_key
                if key and not root.scope:
                    claims.setdefault(name_key(key), set()).add(name)
        # A skill that is broken for the moment keeps its entry.
        for file, root in merged.invalid:
            if root.trusted:
                claims.setdefault(name_key(file.folder_name), set()).add(file.folder_name)
        return claims


def entry_under(config: Config, keys: Sequence[str]) -> SkillConfig:
    """Those entries as one. What a later one sets wins."""
    entry = UNCONFIGURED
    for later in (config.skills.get(key, UNCONFIGURED) for key in keys):
        given = {field: value for field, value in asdict(later).items() if value != getattr(UNCONFIGURED, field)}
        entry = replace(entry, **given | {"env": {**entry.env, **later.env}})
    return entry


def variable_names(entry: SkillConfig, skill: Skill) -> tuple[str, ...]:
    """The variables that `exec` would set from an entry."""
    primary = {skill.needs.primary_env: entry.api_key} if skill.needs.primary_env.isidentifier() else {}
    return tuple(variable for variable, value in {**primary, **entry.env}.items() if value.strip())
