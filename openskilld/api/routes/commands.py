"""The slash commands that the user can run."""

from typing import TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import commands
from openskilld.features.activation.options import argument_names, command_tool
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.values import prose


class Command(TypedDict):
    name: str
    description: str
    argument_hint: str
    arguments: list[str]
    source: str
    manual_only: bool
    tool: str | None


class CommandList(TypedDict):
    commands: list[Command]
    revision: str


def answer(app: App, catalog: Catalog, request: Request) -> Reply[CommandList]:
    return _reply(catalog)


@per_verdicts
def _reply(catalog: Catalog) -> Reply[CommandList]:
    return Reply({"commands": [_row(*each) for each in commands(catalog).items()], "revision": catalog.revision})


def _row(command: str, verdict: Verdict) -> Command:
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
