"""The API's JSON, as types for the Python client."""

from typing import Any, Literal, TypedDict

State = Literal["ready", "blocked", "disabled", "shadowed", "invalid"]


class Block(TypedDict):
    text: str
    revision: str
    budget: int
    full: list[str]
    shortened: list[str]
    named: list[str]
    omitted: list[str]
    notices: list[str]


class SkillRow(TypedDict):
    name: str
    description: str
    path: str
    source: str
    state: State
    reason: str
    missing: dict[str, list[str]]
    warnings: list[str]
    manual_only: bool


class SearchResult(TypedDict):
    name: str
    description: str
    path: str
    state: State
    score: float
    reason: str


class Message(TypedDict):
    role: Literal["user"]
    content: str


class Activation(TypedDict):
    name: str
    description: str
    path: str
    source: str
    base_dir: str
    args: str
    body: str
    files: list[str]
    files_complete: bool
    allowed_tools: list[str]
    disallowed_tools: list[str]
    model: str | None
    effort: str | None
    context: str | None
    agent: str | None
    hooks: Any
    text: str
    messages: list[Message]
    notices: list[str]


class Command(TypedDict):
    name: str
    description: str
    argument_hint: str
    arguments: list[str]
    source: str
    manual_only: bool
    tool: str | None


class ToolCall(TypedDict):
    name: str
    input: dict[str, str]


class SkillOutcome(Activation):
    kind: Literal["skill"]


class ToolOutcome(TypedDict):
    kind: Literal["tool"]
    name: str
    args: str
    tool_call: ToolCall
    messages: list[Message]
    notices: list[str]


class TextOutcome(TypedDict):
    kind: Literal["text"]
    text: str
    note: str | None
    messages: list[Message]
    notices: list[str]


Outcome = SkillOutcome | ToolOutcome | TextOutcome
