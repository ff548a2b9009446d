"""Claude Code and the Agent SDK. Their own list stays on: every way to turn it off costs more than it saves."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.discovery.root import Root
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.claude import commands
from openskilld.features.agents.claude.room import entry_length, plan
from openskilld.features.agents.claude.settings import native_list
from openskilld.features.agents.connections import connected_folders, still_connected
from openskilld.features.agents.editing.additions import Additions
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import is_read_only, lookup, peek
from openskilld.features.agents.event import EXPANSION, Event
from openskilld.features.agents.native import NativeList, host_name, is_among
from openskilld.features.agents.overrides import OBJECT_KEY, Overrides, off_everywhere, removal, write_overrides
from openskilld.features.usage.importance import Importance, importance
from openskilld.hooks.specs import hookimpl

LIST_CHARACTERS = 30_000  # what Claude Code gives its list by default, with its default model
_NOT_OURS_TO_FILL = 11_500  # its bundled skills take 6,400, and our suggestions need room
_LEAST_ROOM = 6_000


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    default_folder = ".claude"
    variable = "CLAUDE_CONFIG_DIR"
    cap = 10_000

    def wiring(self, folder: str) -> Wiring:
        path = f"{folder}/settings.json"
        hooks = dict.fromkeys([*self.events, EXPANSION], self.hook_group(folder))
        rules = ("Read", "Skill", "Bash(*SKILL.md*)")
        handlers = [lookup(self.hook_group(folder, **{"if": rule}), "hooks", 0) for rule in rules]
        hooks[self.before_tool] = {"matcher": "|".join(self.tools), "hooks": handlers}
        notes = [
            "Claude Code keeps its own list, which openskilld trims with entries of its own under `skillOverrides`.",
            "It gets your other skills and their slash commands, and may read the files of ready skills unasked.",
        ]
        step = f"remove `disableAllHooks` from {path}" if peek(path).get("disableAllHooks") else ""
        return Wiring([Additions(path, hooks)], notes, step)

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        return _native(catalog, folder)

    def update(self, folder: str, catalog: Catalog, project_commands: tuple[str, ...]) -> None:
        _update(catalog, folder, importance(catalog), project_commands)

    def withdrawal(self, folder: str, places: Places) -> list[FileEdit]:
        manifest = commands.manifest_edit(folder, places, ())
        return [*removal(places, folder, OBJECT_KEY), *([manifest] if manifest.before is not None else [])]

    def attach(self, event: Event, text: str, places: Places) -> bool:
        return commands.attach(places, event.session, text)

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        if _from_another_host(given, variables):
            return None
        event = super().event(given, variables)
        is_fork = event and event.kind == "subagent" and given.get("agent_type") == "fork"  # it inherits the block
        return None if is_fork else event


@per_catalog_and_disk
def _native(catalog: Catalog, disk: Disk, folder: str) -> NativeList:
    native = native_list(folder, catalog, disk)
    # Two settings folders, as for work and home, share nothing.
    others = [each for each in connected_folders(catalog.machine.places, Claude.name, disk) if each != folder]
    if not others:
        return native
    theirs = NativeList(deep=tuple(f"{each}/{kind}" for each in others for kind in ("skills", "commands")))
    foreign = {*theirs.files(catalog, disk)} - {*native.files(catalog, disk)}
    return replace(native, turned_off=native.turned_off | {each.file.real_path for each in foreign})


@per_catalog_and_disk
def _update(catalog: Catalog, disk: Disk, folder: str, order: Importance, project_commands: tuple[str, ...]) -> None:
    """Cached for its effect: it runs again only when the catalog, or a file that it read or wrote, has changed."""
    places, native = catalog.machine.places, native_list(folder, catalog, disk)
    files = native.files(catalog, disk)
    # Its hooks must be there to refuse a typed command, and to suggest what leaves the list.
    wanted, foreign = Overrides(), []
    if native.reports_loads:
        have = {each.name for each in files}
        ranked = dict.fromkeys((*order.ordered, *catalog.winners.values()))
        foreign = [each for each in ranked if each.name not in have and not _ships_with_an_agent(each.root)]
        hidden = native.turned_off | native.user_only
        listed = {host_name(each): each for each in files if not each.skill.manual_only and not is_among(each, hidden)}
        # Overrides have no effect on a plugin's skills.
        taken = sum(entry_length(each) for each in listed.values() if each.root.package)
        taken += min(Claude.cap, sum(entry_length(each) + len(each.file.path) for each in foreign if each.listed))
        room = min(catalog.budget(), max(_LEAST_ROOM, _list_characters(folder) - _NOT_OURS_TO_FILL - taken))
        pairs = [(each, catalog.winners[each.name]) for each in listed.values() if not each.root.package]
        wanted = plan(pairs, {each.name: rank for rank, each in enumerate(order.ordered)}, room)
        wanted.withheld += off_everywhere(catalog)
    manifest = commands.manifest_edit(folder, places, foreign, project_commands if native.reports_loads else ())
    disk.watch(manifest.path)
    with still_connected(places, Claude.name, folder, disk) as connected:
        if connected:
            if manifest.before != manifest.after and not is_read_only(manifest.path):
                manifest.write()
            write_overrides(places, folder, OBJECT_KEY, wanted)


def _ships_with_an_agent(root: Root) -> bool:
    return root.source == "bundled" and bool(root.prefix)


def _list_characters(folder: str) -> int:
    settings = peek(f"{folder}/settings.json")
    if (chosen := str(lookup(settings, "env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"))).isdecimal():
        return int(chosen)
    fraction = settings.get("skillListingBudgetFraction")
    return (
        int(LIST_CHARACTERS * 100 * fraction) if isinstance(fraction, float) and 0 < fraction <= 1 else LIST_CHARACTERS
    )


def _from_another_host(given: Mapping[str, Any], variables: Collection[str]) -> bool:
    """Cursor and Copilot run the hooks in Claude Code's settings too, but get their list through their own."""
    if "cursor_version" in given:
        return True
    return "CLAUDE_CODE_ENTRYPOINT" not in variables and ("CURSOR_VERSION" in variables or "timestamp" in given)


@hookimpl
def register_agents() -> list[Agent]:
    return [Claude()]
