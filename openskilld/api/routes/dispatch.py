"""What a line that the user typed becomes: a skill's instructions, a tool call, or the same text."""

import re
from typing import Annotated, Literal, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.base.errors import bad_request, nearest
from openskilld.base.validation import about, text
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import command_name, commands, user_skill
from openskilld.features.activation.activate import Activation, Message, Messages, activate
from openskilld.features.activation.options import command_tool
from openskilld.features.usage.counts import count_use

_COMMAND = re.compile(r"\s*+/(\S+)(.*)", re.S)
_Typed = Annotated[str | None, text, about("What the user typed, such as `/review 12`; `query` serves too")]


class DispatchRequest(Request, frozen=True, kw_only=True):
    text: _Typed = None


class SkillOutcome(Activation):
    kind: Literal["skill"]


class ToolCall(TypedDict):
    name: str
    input: dict[str, str]


class ToolOutcome(Messages):
    kind: Literal["tool"]
    name: str
    args: str
    tool_call: ToolCall


class TextOutcome(Messages):
    kind: Literal["text"]
    text: str
    note: str | None


Outcome = SkillOutcome | ToolOutcome | TextOutcome


def answer(app: App, catalog: Catalog, request: DispatchRequest) -> Reply[Outcome]:
    if (typed := request.query if request.text is None else request.text) is None:
        raise bad_request("`text` is required.")
    return Reply(_dispatch(catalog, typed))


def _dispatch(catalog: Catalog, typed: str) -> Outcome:
    if not (match := _COMMAND.match(typed)):
        return _ordinary(typed)
    command, args = match[1], match[2].strip()
    if not (verdict := user_skill(catalog, command)):
        hint = nearest(f"/{command}", (f"/{name}" for name in commands(catalog)))
        return _ordinary(typed, f"No command ran: there is no /{command[:200]}.{hint}")
    count_use(catalog, verdict.name)
    if tool := command_tool(verdict):
        # These three keys are what OpenClaw gives such a tool.
        call: ToolCall = {
            "name": tool,
            "input": {"command": args, "commandName": command_name(verdict), "skillName": verdict.name},
        }
        return {"kind": "tool", "name": verdict.name, "args": args, "tool_call": call, "messages": [], "notices": []}
    return {"kind": "skill", **activate(catalog, verdict, args)}


def _ordinary(typed: str, note: str = "") -> TextOutcome:
    messages: list[Message] = [{"role": "user", "content": content} for content in (typed, note) if content]
    return {
        "kind": "text",
        "text": typed,
        "note": note or None,
        "messages": messages,
        "notices": [note] if note else [],
    }
