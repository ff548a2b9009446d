"""GitHub Copilot's CLI. It keeps its own list, and reads a hook's answer from the top level of the JSON."""

from collections.abc import Collection, Mapping
from html import escape
from itertools import accumulate
from typing import Any, ClassVar

from msgspec.structs import replace

from openskilld.base.places import Places, within
from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.connections import still_connected
from openskilld.features.agents.editing.additions import Additions, our_hooks
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import lookup_list, peek
from openskilld.features.agents.event import Event, Kind, Ruling
from openskilld.features.agents.native import NativeList, is_among, project_folders, project_skills
from openskilld.features.agents.overrides import (
    LIST_KEY,
    Overrides,
    is_never_usable,
    off_everywhere,
    overrides_in,
    removal,
    write_overrides,
    written_to,
)
from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.verdict import Verdict

_PROJECT_SKILLS = (".github/skills", ".agents/skills", ".claude/skills", ".claude/commands")
_DESCRIBED, _NAMED = 15_000, 5_000  # characters in its own list
_ENTRY = len("<skill>\n  <name></name>\n  <description></description>\n  <location>user</location>\n</skill>\n")


class Copilot(Agent):
    name = "copilot"
    title = "GitHub Copilot CLI"
    default_folder = ".copilot"
    variable = "COPILOT_HOME"
    cap = 60_000
    hidden_from_hooks = frozenset(["GITHUB_TOKEN"])
    resume_keeps_context = False
    user_skills = ("skills",)
    tools: ClassVar[Mapping[str, tuple[Kind, str]]] = {
        "Read": ("read", "path"),
        "Bash": ("shell", "command"),
        "skill": ("launch", "skill"),
    }

    def wiring(self, folder: str) -> Wiring:
        group = self.hook_group(folder)
        hooks = dict.fromkeys(self.events, group) | {self.before_tool: {"matcher": "|".join(self.tools), **group}}
        note = "Copilot keeps its own list. It gets your other skills, and may read the files of ready skills unasked."
        settings = f"{folder}/settings.json"
        step = f"remove `disableAllHooks` from {settings}" if peek(settings).get("disableAllHooks") else ""
        # With nothing to add, the second takes out the MCP server of a connection that had no hooks.
        files = [Additions(_hooks_file(folder), hooks, basics={"version": 1}), Additions(f"{folder}/mcp-config.json")]
        return Wiring(files, [note], step)

    def lists_by_hook(self, folder: str) -> bool:
        return any(our_hooks(peek(_hooks_file(folder))))

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        return _native(catalog, folder)

    def update(self, folder: str, catalog: Catalog, project_commands: tuple[str, ...]) -> None:
        _update(catalog, folder, _native(catalog, folder))

    def withdrawal(self, folder: str, places: Places) -> list[FileEdit]:
        return removal(places, folder, LIST_KEY)

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        # The event of a subagent's start has no name.
        name = given.get("hook_event_name") or given.get("hookEventName") or ("agentName" in given and "SubagentStart")
        session = given.get("parent_agent_id") or given.get("session_id") or given.get("sessionId")
        event = super().event({**given, "hook_event_name": name, "session_id": session}, variables)
        # The hook of the first message runs beside this one, and may have brought the block already.
        if event and event.kind == "start" and given.get("source") == "new" and given.get("initial_prompt"):
            return replace(event, kind="resume")
        # A subagent's first message begins with our own block, which would suggest its skills.
        return None if event and event.subagent and event.kind == "message" else event

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, object]:
        return _at_both_levels(super().output(event, text, catalog))

    def decision(self, event: Event, ruling: Ruling) -> dict[str, object]:
        return _at_both_levels(super().decision(event, ruling))


@per_catalog_and_disk
def _native(catalog: Catalog, disk: Disk, folder: str) -> NativeList:
    settings, config = (peek(f"{folder}/{name}.json", disk) for name in ("settings", "config"))
    projects = project_folders(catalog, [".github/copilot/settings.json", ".github/copilot/settings.local.json"])
    ours = written_to(catalog.machine.places, folder, disk).ours(found := overrides_in(settings, LIST_KEY))
    off = [name for each in (config, *(peek(path, disk) for path in projects)) for name in overrides_in(each, LIST_KEY)]
    added = [str(path) for each in (settings, config) for path in lookup_list(each, "skillDirectories")]
    own = (f"{folder}/skills", f"{catalog.machine.places.home}/.agents/skills", *added)
    native = NativeList(
        deep=own + project_skills(catalog, _PROJECT_SKILLS),
        turned_off=frozenset([*off, *(found.keys() - ours)]),
        withheld=frozenset(ours),
        reports_loads=any(our_hooks(peek(_hooks_file(folder), disk))),
    )
    return _as_it_fits(native, native.files(catalog, disk), folder)


def _as_it_fits(native: NativeList, files: list[Verdict], folder: str) -> NativeList:
    """It describes skills until their room is full, and then names them: a project's first, then its own folder's."""
    hidden = native.turned_off | native.withheld
    listed = {each.name: each for each in files if not (each.skill.manual_only or is_among(each, hidden))}.values()
    ordered = sorted(
        listed, key=lambda each: (not each.root.project, not within(each.file.path, folder), each.file.path)
    )
    lengths = (_ENTRY + len(each.name) + len(escape(each.skill.description)) for each in ordered)
    rest = [each.name for each, total in zip(ordered, accumulate(lengths), strict=True) if total > _DESCRIBED]
    named = sum(total <= _NAMED for total in accumulate(len(name) + 2 for name in rest))
    return replace(native, named=frozenset(rest[:named]), crowded_out=frozenset(rest[named:]), cuts_blindly=True)


@per_catalog_and_disk
def _update(catalog: Catalog, disk: Disk, folder: str, native: NativeList) -> None:
    """Cached for its effect: it runs again only when the catalog, or a file that it read or wrote, has changed."""
    names = {each.name for each in native.files(catalog, disk) if is_never_usable(catalog.winners[each.name])}
    wanted = Overrides(withheld=sorted({*names, *off_everywhere(catalog)}) if native.reports_loads else [])
    disk.watch(f"{folder}/settings.json")
    with still_connected(places := catalog.machine.places, Copilot.name, folder, disk) as connected:
        if connected:
            write_overrides(places, folder, LIST_KEY, wanted)


def _hooks_file(folder: str) -> str:
    return f"{folder}/hooks/openskilld.json"


def _at_both_levels(output: dict[str, Any]) -> dict[str, object]:
    """VS Code runs the same hooks, and documents Claude Code's shape."""
    return output | {key: each for key, each in output.get("hookSpecificOutput", {}).items() if key != "hookEventName"}


@hookimpl
def register_agents() -> list[Agent]:
    return [Copilot()]
