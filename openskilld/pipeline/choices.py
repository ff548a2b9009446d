"""What the user has chosen for one caller: which skills are on, and which file wins a name."""

import os
import shlex

from msgspec.structs import replace

from openskilld.base.globs import Globs
from openskilld.base.names import name_key
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.pipeline.merge import Merged
from openskilld.pipeline.verdict import Lack
from openskilld.settings.config import Config, Profile, ProjectConfig
from openskilld.skill.model import Skill

Refusal = tuple[str, str]  # the reason and the fix


def place_of(file: SkillFile, root: Root) -> str:
    """What `prefer` knows a skill by: its folder, or a command's own file."""
    return file.path if root.commands else os.path.dirname(file.path)


def command_line(command: str, words: list[str], *options: str) -> str:
    # A skill's name is someone else's text: it must not turn into an option.
    if any(word.startswith("-") for word in words):
        return shlex.join(["openskilld", *command.split(), *options, "--", *words])
    return shlex.join(["openskilld", *command.split(), *words, *options])


def off_switches(config: Config, name: str, skill: Skill) -> list[str]:
    """The keys that can turn a skill off. An invisible or look-alike letter does not get a name past one."""
    alike = (
        [] if name.isascii() else [key for key in config.skills if key.isascii() and name_key(key) == name_key(name)]
    )
    return [name, *filter(None, [skill.needs.skill_key]), *alike]


class Choices:
    """`config` already has `project` laid over it. A request's `allow` only narrows the profile's."""

    def __init__(self, config: Config, project: ProjectConfig, profile: Profile, allow: frozenset[str] | None) -> None:
        self._config = config
        self._project = project
        self._deny = Globs(profile.deny, loose=True)
        self._allow = None if profile.allow is None else Globs(profile.allow)
        self._request = allow
        self._preferred = {name: own.prefer for name, own in config.skills.items() if own.prefer}
        self.by_default = project.profile if profile is config.profiles.get(project.profile) else ""

    def refusal(self, name: str, skill: Skill) -> Refusal | None:
        for key in off_switches(self._config, name, skill):
            if (own := self._config.skills.get(key)) and not own.enabled:
                if key in self._project.skills and self._project.skills[key].enabled is False:
                    return "turned off for this repository", f"run `{command_line('enable', [name], '--project')}`"
                return "turned off in the config", f"run `{command_line('enable', [name])}`"
        return self._by_list("in the profile's `deny` list", "remove it from") if name in self._deny else None

    def outside_allow(self, name: str) -> Refusal | None:
        if self._allow is not None and name not in self._allow:
            return self._by_list("not in the `allow` list", "add it to")
        if self._request is not None and name not in self._request:
            return "not in the `allow` list", "add it to that list"
        return None

    def _by_list(self, reason: str, mend: str) -> Refusal:
        if self.by_default:
            reason += f" (this repository's default profile is {self.by_default})"
            return reason, f"{mend} that list, or run `openskilld profile --clear`"
        return reason, f"{mend} that list, or use another profile"

    def settled(self, merged: Merged) -> Merged:
        """With each preferred file as its name's winner. Where it is not among the candidates, the usual one stays."""
        if not (self._preferred and merged.shadowed):
            return merged
        winners, shadowed, displaced = dict(merged.winners), list(merged.shadowed), dict(merged.displaced)
        for at, (name, claim) in enumerate(merged.shadowed):
            if self._prefers(name, *claim) and not self._prefers(name, *winners[name]):
                loser, winners[name] = winners[name], claim
                shadowed[at] = (name, loser)
                if loser[1].trusted and not claim[1].trusted:
                    displaced[name] = loser
        return replace(merged, winners=winners, shadowed=shadowed, displaced=displaced)

    def _prefers(self, name: str, file: SkillFile, root: Root) -> bool:
        return self._preferred.get(name) in (place_of(file, root), file.real_path, os.path.dirname(file.real_path))


def with_secret_fix(lack: Lack, name: str, root: Root) -> Lack:
    if lack.kind != "env":
        return lack
    if not root.trusted:
        return replace(lack, fix=f"{lack.fix}; it gets no stored secret until you run `{root.trust_command()}`")
    commands = " and ".join(f"`{command_line('secret set', [name, variable])}`" for variable in lack.names)
    return replace(lack, fix=f"run {commands}, or {lack.fix}")
