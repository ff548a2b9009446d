"""Agents with no hooks of their own. A script of ours runs inside them, and calls `hook` as Claude Code would."""

import json
import os
from importlib.resources import files

from openskilld.base.executable import own_command
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.editing.additions import OwnFile
from openskilld.features.agents.event import Event


class ScriptedAgent(Agent):
    """The script trims the host's own list only once the hook has answered."""

    block_in_system_prompt = True
    resume_keeps_context = False
    can_ask = False

    def script(self, path: str, folder: str) -> OwnFile:
        """`scripts/shared.js`, then the host's own."""
        scripts, name = files(__package__).joinpath("scripts"), self.name
        commands = {"hook": self.hook_command(folder), "show": [*own_command(), "show"]}
        head = f"// Written by `openskilld connect {name}`, and removed by `openskilld disconnect {name}`.\n"
        shared = (
            scripts.joinpath("shared.js").read_text("utf-8").replace("{ hook: [], show: [] }", json.dumps(commands))
        )
        return OwnFile(path, f"{head}{shared}\n{scripts.joinpath(f'{name}.js').read_text('utf-8')}")

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, object]:
        """`roots` tells the script which of the host's entries we answer for. It leaves any others listed."""
        if event.kind != "start":
            return super().output(event, text, catalog)
        roots = {path for root in catalog.roots.present for path in (root.path, os.path.realpath(root.path))}
        # A host may list a linked skill by its real path.
        files = (verdict.file for verdict in (*catalog.winners.values(), *catalog.others))
        inside = tuple(f"{root}/" for root in roots)
        roots |= {os.path.dirname(file.real_path) for file in files if not file.real_path.startswith(inside)}
        return super().output(event, text, catalog) | {"roots": sorted(roots)}
