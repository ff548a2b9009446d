"""What a line that the user typed becomes: a skill's instructions, a tool call, or the same text."""

import re
from typing import Any

from openskilld.activation.access import command_name, commands, user_skill
from openskilld.activation.activate import activate
from openskilld.activation.options import command_tool
from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, text
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.errors import nearest

KEYS = {"text": Key("What the user typed, such as `/review 12`; `query` serves too", "string", text)}

_COMMAND = re.compile(r"\s*+/(\S+)(.*)", re.S)


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    typed = request.get("text", request.get("query"))
    return Reply(_dispatch(catalog, request.require("text") if typed is None else typed))


def _dispatch(catalog: Catalog, typed: str) -> dict[str, Any]:
    if not (match := _COMMAND.match(typed)):
        return _ordinary(typed)
    command, args = match[1], match[2].strip()
    if not (verdict := user_skill(catalog, command)):
        hint = nearest(f"/{command}", (f"/{name}" for name in commands(catalog)))
        return _ordinary(typed, f"No command ran: there is no /{command[:200]}.{hint}")
    if tool := command_tool(verdict):
        # These three keys are what OpenClaw gives such a tool.
        call = {
            "name": tool,
            "input": {"command": args, "commandName": command_name(verdict), "skillName": verdict.name},
        }
        return {"kind": "tool", "name": verdict.name, "args": args, "tool_call": call, "messages": [], "notices": []}
    return {"kind": "skill", **activate(catalog, verdict, args)}


def _ordinary(typed: str, note: str = "") -> dict[str, Any]:
    messages = [{"role": "user", "content": content} for content in (typed, note) if content]
    return {
        "kind": "text",
        "text": typed,
        "note": note or None,
        "messages": messages,
        "notices": [note] if note else [],
    }
