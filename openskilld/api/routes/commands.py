"""The slash commands that the user can run."""

from typing import Any

from openskilld.activation.access import commands
from openskilld.activation.options import argument_names, command_tool
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.values import prose


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    def reply() -> Reply:
        return Reply({"commands": [_row(*each) for each in commands(catalog).items()], "revision": catalog.revision})

    return catalog.remember("commands reply", reply)


def _row(command: str, verdict: Verdict) -> dict[str, Any]:
    names = argument_names(verdict)
    return {
        "name": command,
        "description": verdict.description,
        "argument_hint": prose(verdict.skill.frontmatter.get("argument-hint")) or " ".join(f"[{n}]" for n in names),
        "arguments": names,
        "source": verdict.root.source,
        "manual_only": verdict.skill.manual_only,
        "tool": command_tool(verdict),
    }
