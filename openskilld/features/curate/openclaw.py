"""Moving in from OpenClaw: what its config would change here."""

import contextlib
import functools
import json
import os
import re
import shlex
from collections.abc import Mapping
from operator import getitem

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import Unreadable
from openskilld.base.names import normal_name
from openskilld.base.places import within
from openskilld.base.stamps import read_regular
from openskilld.base.text import some_of
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Walk
from openskilld.engine.catalog import Catalog
from openskilld.features.curate.config_file import portable
from openskilld.features.curate.imports import ImportPlan, imports_record, summary
from openskilld.features.curate.openclaw_config import OpenClawAgent, OpenClawConfig, OpenClawFiles, SecretRef
from openskilld.features.curate.secrets import VARIABLE
from openskilld.pipeline.choices import command_line
from openskilld.settings.config import ProjectConfig, SkillConfig
from openskilld.settings.readers import MAX_BUDGET
from openskilld.settings.secret_values import API_KEY, MAX_BYTES
from openskilld.settings.secrets import Secret

_REFERENCE = re.compile(r"(\$?)\$\{([A-Z_][A-Z0-9_]*)\}")


def plan_import(catalog: Catalog, openclaw: OpenClawFiles) -> ImportPlan:
    """`catalog` has no workspace, so no repository has a say in where a key goes."""
    planner = _Planner(catalog, openclaw, openclaw.read(), ImportPlan())
    planner.folders()
    planner.agents()
    planner.entries()
    return planner.plan


def not_yet_taken(catalog: Catalog, openclaw: OpenClawFiles) -> str:
    """Such as "2 keys, 1 folder"; or nothing."""
    taken = set(imports_record(catalog.machine.places).read().openclaw)
    return summary([item for item in plan_import(catalog, openclaw).items if item not in taken])


class _Planner(Struct):
    catalog: Catalog
    openclaw: OpenClawFiles
    theirs: OpenClawConfig
    plan: ImportPlan
    added: list[SkillFile] = []  # in the folders that the plan adds

    def entries(self) -> None:
        skills = self.catalog.settings.config.skills
        known = filter(None, (file.skill for file in (*self.added, *(v.file for v in self.catalog.winners.values()))))
        primary = {key: each.needs.primary_env for each in known for key in (each.needs.skill_key, each.name)}
        for key, entry in self.theirs.skills.entries.items():
            own = skills.get(key := normal_name(key), SkillConfig())
            if own.enabled and not entry.enabled:
                self.plan.put("skills", key, "enabled", value=False)
                self.plan.items.append(("disabled skill", key))
            given: dict[str, str | SecretRef] = {}
            if entry.api_key and not own.api_key:
                given[primary[key] if VARIABLE.fullmatch(primary.get(key, "")) else API_KEY] = entry.api_key
            given |= {name: value if isinstance(value, str) else json.dumps(value) for name, value in entry.env.items()}
            for variable, value in given.items():
                if variable not in own.env and value:
                    self._key(key, variable, value, is_api_key=value is entry.api_key)
            if entry.config:
                self.plan.left.append(f"The `config` of {key} is for OpenClaw itself to pass on.")
        if self.theirs.skills.limits:
            self.plan.left.append("`skills.limits` is for OpenClaw's own block. Ours is set by `budget`.")

    def _key(self, name: str, variable: str, value: str | SecretRef, is_api_key: bool) -> None:
        if not VARIABLE.fullmatch(variable):
            self.plan.left.append(f"A key under the `env` of {name} is no variable's name.")
            return
        if is_api_key and isinstance(value, str) and re.fullmatch(r"\$[A-Z][A-Z0-9_]*", value):
            value = SecretRef("env", value[1:])
        try:
            secret = self._resolved(value)
            if "\0" in secret.value or len(secret.value) > MAX_BYTES:
                raise LookupError("is not something that a variable can hold")
        except LookupError as error:
            command = command_line("secret set", [name, variable])
            self.plan.left.append(f"{variable} for {name} {error.args[0]}. Run `{command}`.")
        else:
            self.plan.secrets[name, variable] = secret
            self.plan.items.append(("key", f"{'apiKey' if is_api_key else variable} for {name}"))

    def _resolved(self, value: str | SecretRef) -> Secret:
        """Raises `LookupError` with the rest of a sentence. OpenClaw's own resolvers are never run."""
        if isinstance(value, str):
            whole = _REFERENCE.fullmatch(value)
            if not whole or whole[1]:
                return Secret(_REFERENCE.sub(lambda name: name[0][1:] if name[1] else self._variable(name[2]), value))
            value = SecretRef("env", whole[2])
        if value.source == "env":
            found = self._variable(value.id)
            # What the user keeps in the environment is not copied to disk.
            from_shell = self.openclaw.environment.get(value.id) == found
            return Secret(command=shlex.join(["printenv", value.id])) if from_shell else Secret(found)
        if value.source != "file":
            raise LookupError(f"comes from OpenClaw's `{value.source}` provider")
        with contextlib.suppress(OSError, Unreadable, LookupError, TypeError, ValueError):
            provider = self.theirs.secrets.providers[value.provider]
            content = read_regular(self.openclaw.folder(provider.path))[0].decode("utf-8-sig")
            steps = [step.replace("~1", "/").replace("~0", "~") for step in value.id.split("/")[1:]]
            text = content if provider.mode == "singleValue" else functools.reduce(getitem, steps, json.loads(content))
            if isinstance(text, str) and text.strip():
                return Secret(text.strip())
        raise LookupError(f"is not in the file of OpenClaw's provider {value.provider}")

    def _variable(self, name: str) -> str:
        for place in (self.openclaw.environment, self.openclaw.dotenv(), self.theirs.env.get("vars"), self.theirs.env):
            if isinstance(place, Mapping) and isinstance(value := place.get(name), str) and value.strip():
                return value
        raise LookupError(f"comes from ${name}, which is not set here")

    def folders(self) -> None:
        """Lowest priority first, as in `sources.extra`."""
        for folder in map(self.openclaw.folder, self.theirs.skills.load.extra_dirs):
            if os.path.isdir(folder):
                self._folder(folder, "folder")
            else:
                self.plan.left.append(f"{folder} is not a folder.")
        allowed, bundled = self.theirs.skills.allow_bundled, self.openclaw.bundled
        if bundled and allowed:
            for file in _skills_in(bundled):
                if file.skill and not {file.skill.name, file.skill.needs.skill_key}.isdisjoint(allowed):
                    self._folder(os.path.dirname(file.path), "folder")
        elif bundled and not self._is_read(bundled):
            self.plan.left.append(f"OpenClaw's bundled skills. To have them, add {bundled} to `sources.extra`.")
        elif allowed:
            self.plan.left.append("`allowBundled` is about the skills that come with OpenClaw, which is not on PATH.")
        self._folder(f"{self.openclaw.state}/skills", "folder")

    def _is_read(self, folder: str) -> bool:
        added = self.plan.patch.get("sources", {}).get("extra", [])
        read = (*(root.path for root in self.catalog.roots.searched), *map(self.openclaw.folder, added))
        return os.path.realpath(folder) in map(os.path.realpath, read)

    def _folder(self, folder: str, kind: str) -> list[SkillFile]:
        if self._is_read(folder) or not os.path.isdir(folder):
            return []
        files, short = _skills_in(folder), portable(folder, self.catalog.machine.places)
        if files or kind == "folder":
            self.plan.patch.setdefault("sources", {}).setdefault("extra", []).append(short)
            self.plan.items.append((kind, short))
            self.added += files
        return files

    def agents(self) -> None:
        agents, state = self.theirs.agents, self.openclaw.state
        named = {each.id: each for each in agents.earlier} | agents.entries
        main = next((name for name, each in named.items() if each.default), "main" if len(named) != 1 else min(named))
        shared = agents.defaults.workspace or self.openclaw.environment.get("OPENCLAW_WORKSPACE_DIR", "")
        by_default = self._profile("openclaw", agents.defaults)
        for name, agent in ({main: OpenClawAgent()} | named).items():
            if name == main:
                usual = shared or f"{state}/workspace"
            else:
                usual = f"{shared}/{name}" if shared else f"{state}/workspace-{name}"
            inherited = (
                agents.defaults.skills
                if agent.skills is None and agent.skills_limits.max_skills_prompt_chars is not None
                else agent.skills
            )
            profile = self._profile(f"openclaw-{name}", replace(agent, skills=inherited)) or by_default
            self._workspace(self.openclaw.folder(agent.workspace or usual), profile, is_main=name == main)

    def _profile(self, name: str, agent: OpenClawAgent) -> str:
        budget = agent.skills_limits.max_skills_prompt_chars
        if agent.skills is None and budget is None:
            return ""
        if name not in self.catalog.settings.config.profiles:
            if agent.skills is not None:
                self.plan.put("profiles", name, "allow", value=agent.skills)
            if budget is not None:
                self.plan.put("profiles", name, "budget", value=min(max(0, budget), MAX_BUDGET))
            allows = "all" if agent.skills is None else some_of(agent.skills, 5) or "none"
            self.plan.items.append(("profile", f"{name}, which allows {allows}"))
        return name

    def _workspace(self, workspace: str, profile: str, is_main: bool) -> None:
        config, places = self.catalog.settings.config, self.catalog.machine.places
        short = portable(workspace, places)
        chosen = config.projects.get(workspace, ProjectConfig()).profile or self.plan.patch.get("projects", {}).get(
            short, {}
        ).get("profile")
        if profile and not chosen and os.path.isdir(workspace) and not within(places.home, workspace):
            self.plan.put("projects", short, "profile", value=profile)
            self.plan.items.append(("default profile", f"{profile} in {short}"))
        files = [
            file
            for below in (".agents/skills", "skills")
            for file in self._folder(f"{workspace}/{below}", "workspace folder")
        ]
        # OpenClaw lets a workspace's skill win its name, where an extra folder's would lose.
        for name, file in {file.skill.name: file for file in files if file.skill}.items():
            rival = self.catalog.winners.get(name)
            if rival and rival.file.real_path != file.real_path and not rival.own.prefer:
                place = portable(os.path.dirname(file.path), places)
                self.plan.put(*() if is_main else ("projects", short), "skills", name, "prefer", value=place)
                self.plan.items.append(("preference", f"{place} for {name}"))


def _skills_in(folder: str) -> list[SkillFile]:
    return [each.file for each in Walk(Root(folder), os.path.realpath(folder), {}, {}).run().found.values()]
