"""What an agent's hook is asked, and what it answers, apart from any one agent's JSON."""

from typing import Literal

from msgspec import Struct

# `launch` is the model's use of the host's own tool for skills, and `command` the host expanding what the user typed.
Kind = Literal["start", "resume", "subagent", "message", "read", "shell", "launch", "command"]
EXPANSION = "UserPromptExpansion"


class Event(Struct, frozen=True):
    kind: Kind
    name: str  # as the host calls it
    session: str = ""
    text: str = ""  # the user's message, a path, a command line or a skill's name
    subagent: str = ""  # which shares its parent's session, but not what the parent was told
    compacted: bool = False  # the conversation goes on, but has lost what it was told
    mentions: tuple[str, ...] = ()  # skills that the host will load because the message names them
    arguments: str = ""  # of a command
    only_command: bool = False  # the host will send the message again unless it runs a skill


class Ruling(Struct, frozen=True):
    """With no `decision`, the host's own permissions apply."""

    decision: Literal["", "allow", "ask", "deny"] = ""
    reason: str = ""
    context: str = ""  # for the model
    ran: tuple[str, ...] = ()  # the skills that the user has just run
