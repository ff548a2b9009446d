"""The one evaluator. The block, `list`, `why`, search, activation and installs all read its verdicts."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.hooks.registry import Implementation
from openskilld.pipeline.choices import Choices, command_line, place_of, with_secret_fix
from openskilld.pipeline.entries import UNCONFIGURED, Entries, entry_under, variable_names
from openskilld.pipeline.gates import lack_of
from openskilld.pipeline.holding import held_lack, unapproved
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.merge import Merged
from openskilld.pipeline.verdict import Lack, Verdict
from openskilld.settings.approvals import Approvals
from openskilld.settings.config import Config, Profile, ProjectConfig, SkillConfig
from openskilld.skill.model import Skill


def with_private_tools(
    lacks: list[Lack], verdict: Verdict, own: SkillConfig, machine: Machine
) -> tuple[list[Lack], tuple[str, ...]]:
    """What is still lacking once the tools of the skill's own recipes count, and the folders of those tools."""
    binaries = [name for lack in lacks if lack.is_binary for name in lack.names]
    if not binaries or not verdict.root.trusted:
        return lacks, ()
    from openskilld.pipeline.tools import private_tools, recipes_of  # few libraries need the reader of recipes

    found = private_tools(binaries, recipes_of(verdict.skill, own), machine)
    lacks = [lack for lack in lacks if lack.kind != "any_bins" or found.keys().isdisjoint(lack.names)]
    return _without(lacks, "bins", set(found)), tuple(dict.fromkeys(found.values()))


class Precedent(Struct, frozen=True):
    """Earlier verdicts, of this judge or another. Each stands while its file does, except for the `doubtful` names."""

    winners: dict[str, Verdict] = {}
    merged: Merged | None = None  # if `winners` has a verdict for each of its names
    doubtful: Collection[str] = frozenset()


class Judge(Struct, eq=False, dict=True):
    config: Config
    profile: Profile
    allow: frozenset[str] | None  # a request's own list, which only narrows the profile's
    machine: Machine
    gates: Sequence[Implementation]
    approvals: Approvals = field(default_factory=Approvals)
    project: ProjectConfig = field(default_factory=ProjectConfig)  # already laid over `config`

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.config, self.project, self.profile, self.allow)

    def verdicts(
        self, merged: Merged, precedent: Precedent, alike: Sequence[Mapping[str, Verdict]] = ()
    ) -> tuple[dict[str, Verdict], list[Verdict]]:
        """
        The winner of each name, and the files that are shadowed or invalid. A verdict in `alike`, from another judge,
        takes the place of an equal one, so that callers share it.
        """
        earlier, doubtful, same_files = precedent.winners, precedent.doubtful, precedent.merged is merged
        merged = self.choices.settled(merged)
        entries, configured = Entries(self.config, self.approvals, merged), self.config.skills
        winners = earlier.copy() if same_files else {}
        claims = {name: merged.winners[name] for name in doubtful} if same_files else merged.winners
        for name, (file, root) in claims.items():
            skill, verdict = file.skill, earlier.get(name)
            has_entry = configured and skill and (name in configured or skill.needs.skill_key)
            keys = entries.keys(name, skill, root) if has_entry and skill else ()
            stands = verdict and verdict.file is file and verdict.root is root and verdict.config_keys == keys
            if verdict is None or not stands or verdict.displaced or name in doubtful:
                verdict = self.judge(name, file, root, keys)
                for theirs in (earlier, *alike):
                    if name in theirs and verdict.equals(theirs[name]):
                        verdict = theirs[name]
                        break
            winners[name] = verdict
        for name, (file, root) in merged.displaced.items():
            if file.skill and not winners[name].root.trusted:
                displaced = self.judge(name, file, root, entries.keys(name, file.skill, root))
                winners[name] = replace(winners[name], displaced=displaced)
        others = [_shadowed(name, file, root, winners[name]) for name, (file, root) in merged.shadowed]
        return winners, others + [_invalid(file, root) for file, root in merged.invalid]

    def may_follow(self, other: Judge) -> bool:
        """Whether the two can differ only through the tools and variables that their machines have."""
        ours, theirs = ((j.profile, j.choices.by_default, j.allow, j.project, j.machine.os) for j in (self, other))
        return ours == theirs and all(gate.plugin.built_in for gate in (*self.gates, *other.gates))

    def doubts(self, other: Judge, gated: Mapping[str, Verdict]) -> set[str]:
        """Those of its verdicts on `gated` skills that may not hold here, for a judge that this one may follow."""
        ours, theirs = self.machine, other.machine
        needs = {name: verdict.skill.needs for name, verdict in gated.items()}
        binaries = ours.finds_otherwise(theirs, {each for its in needs.values() for each in its.bins + its.any_bins})
        differing = binaries | (ours.variables ^ theirs.variables)
        asking = {name for name, its in needs.items() if not differing.isdisjoint(its.bins + its.any_bins + its.env)}
        # A private tool is looked for by its recipe, and only where PATH lacks it.
        return asking | {name for name, each in gated.items() if each.has_recipes and (each.tools or each.lacks)}

    def judge(self, name: str, file: SkillFile, root: Root, keys: tuple[str, ...]) -> Verdict:
        skill = file.skill
        assert skill is not None
        own = entry_under(self.config, keys) if keys else UNCONFIGURED
        verdict = Verdict(file, root, name, "ready", own.description or skill.description)
        verdict.pinned = own.pin
        lacks = self._lacks(skill)
        if keys:
            verdict.config_keys, verdict.own = keys, own
            verdict.variables = variable_names(own, skill) if root.trusted else ()
            verdict.through_exec = bool(verdict.variables)
            lacks = _without(lacks, "env", set(verdict.variables))
        if skill.lures and (held := unapproved(name, skill, root, self.approvals)):
            verdict.held, verdict.through_exec = held, False
            lacks.insert(0, held_lack(name, held))
        elif skill.needs.recipes or own.install or (lacks and _lacks_known_tool(lacks)):
            verdict.has_recipes = True
            lacks, verdict.tools = with_private_tools(lacks, verdict, own, self.machine)
            verdict.through_exec |= bool(verdict.tools)
        lacks = lacks and [with_secret_fix(lack, name, root) for lack in lacks]
        verdict.lacks = tuple(lacks)
        if refusal := self.choices.refusal(name, skill):
            verdict.state, (verdict.reason, verdict.fix) = "disabled", refusal
        elif refusal := self.choices.outside_allow(name):
            verdict.state, verdict.outside_allow, (verdict.reason, verdict.fix) = "disabled", True, refusal
        elif lacks:
            verdict.state = "blocked"
            verdict.reason = "; ".join(lack.reason for lack in lacks)
            verdict.fix = "; ".join(lack.fix for lack in lacks if lack.fix)
        if keys and (verdict.held or verdict.state == "disabled"):
            verdict.variables = ()
        return verdict

    def _lacks(self, skill: Skill) -> list[Lack]:
        lacks: list[Lack] = []
        for gate in self.gates:
            try:
                if found := gate(skill=skill, machine=self.machine):
                    lacks += [_checked(lack) for lack in ([found] if isinstance(found, Lack | str) else found)]
            except (Exception, SystemExit) as error:
                reason = f"the gate in plugin {gate.plugin.name} failed ({gate.failed(error)})"
                lacks.append(Lack("gate", (), reason, "repair or remove that plugin; see `openskilld plugins`"))
        return lacks


def _lacks_known_tool(lacks: list[Lack]) -> bool:
    from openskilld.pipeline.known_tools import known_tools

    return any(name in known_tools() for lack in lacks if lack.is_binary for name in lack.names)


def _checked(lack: object) -> Lack:
    if isinstance(lack, str):
        return Lack("gate", (), lack)
    if not isinstance(lack, Lack):
        raise TypeError("a gate must give reasons as text or as Lack")
    return lack


def _without(lacks: list[Lack], kind: str, supplied: set[str]) -> list[Lack]:
    remaining = []
    for lack in lacks:
        if lack.kind != kind:
            remaining.append(lack)
        elif names := tuple(name for name in lack.names if name not in supplied):
            remaining.append(lack_of(kind, names))
    return remaining


def _shadowed(name: str, file: SkillFile, root: Root, winner: Verdict) -> Verdict:
    description = file.skill.description if file.skill else ""
    reason = f"shadowed by {winner.file.path} ({winner.root.source})"
    fix = f"run `{command_line('prefer', [place_of(file, root)])}`"
    return Verdict(file, root, name, "shadowed", description, reason, fix)


def _invalid(file: SkillFile, root: Root) -> Verdict:
    return Verdict(file, root, file.folder_name, "invalid", reason=f"{file.path}: {file.problem}")
