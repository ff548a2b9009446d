"""What Claude Code's settings say about skills, at every level."""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase

from openskilld.base.stamps import Disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.editing.additions import our_hooks
from openskilld.features.agents.editing.settings_file import lookup, lookup_list, peek
from openskilld.features.agents.event import EXPANSION
from openskilld.features.agents.native import NativeList, host_name, project_folders, project_skills
from openskilld.features.agents.overrides import (
    NAME_ONLY,
    UNLISTED,
    Overrides,
    overrides_in,
    written_to,
)

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_PROJECT_FILES = ("settings.json", "settings.local.json")
_SKILL_RULE = re.compile(r"Skill(?:\(/?(.*?)(?: \*)?\))?")


def native_list(folder: str, catalog: Catalog, disk: Disk) -> NativeList:
    projects = [f"{each}/{name}" for each in reversed(project_folders(catalog, [".claude"])) for name in _PROJECT_FILES]
    paths = [f"{folder}/settings.json", *projects, f"{_MANAGED}/managed-settings.json"]
    # Where the workspace is the home folder, the user's file is not a project's too.
    user, *above = levels = [peek(path, disk) for path in dict.fromkeys(paths)]
    written = written_to(catalog.machine.places, folder, disk)
    higher = {name: how for level in above for name, how in overrides_in(level).items()}
    ours, now = written.ours(overrides_in(user)) - higher.keys(), written.now or Overrides()
    theirs = {name: how for name, how in (overrides_in(user) | higher).items() if name not in ours}

    def given(value: str) -> list[str]:
        return [name for name, how in theirs.items() if how == value]

    plugins = [root.path for root in catalog.roots.present if root.package and not root.origin]
    return NativeList(
        flat=(f"{folder}/skills", *project_skills(catalog, [".claude/skills"])),
        deep=(f"{folder}/commands", *plugins, *project_skills(catalog, [".claude/commands"])),
        turned_off=frozenset([*given("off"), *_of_other_plugins(catalog, levels)]),
        user_only=frozenset([*given(UNLISTED), *_denied(catalog, levels)]),
        named=frozenset([*given(NAME_ONLY), *ours.intersection(now.named)]),
        crowded_out=frozenset(ours.intersection(now.crowded_out)),
        withheld=frozenset(ours.intersection(now.withheld)),
        reports_loads=not any(level.get("disableAllHooks") for level in levels)
        and any(hook[1] == EXPANSION for hook in our_hooks(user)),
        expands=True,
    )


def _denied(catalog: Catalog, levels: list[dict[str, object]]) -> Iterator[str]:
    """`Skill(name)`, `Skill(name *)` and `Skill(name:*)` deny one skill to the model, and `Skill` all."""
    rules = [_SKILL_RULE.fullmatch(str(rule)) for level in levels for rule in lookup_list(level, "permissions", "deny")]
    patterns = {each for rule in rules if rule for each in (rule[1] or "*", (rule[1] or "*").removesuffix(":*"))}
    for name, verdict in catalog.winners.items() if patterns else ():
        if any(fnmatchcase(each, pattern) for pattern in patterns for each in (name, host_name(verdict))):
            yield name


def _of_other_plugins(catalog: Catalog, levels: list[dict[str, object]]) -> Iterator[str]:
    """The skills of plugins that are off here, although they are on for another project or settings folder."""
    for name, verdict in catalog.winners.items() if any(root.add_on for root in catalog.roots.present) else ():
        if (add_on := verdict.root.add_on).startswith("claude:"):
            said = [lookup(level, "enabledPlugins", add_on.removeprefix("claude:")) for level in levels]
            if next((each for each in reversed(said) if each is not None), False) is not True:
                yield name
