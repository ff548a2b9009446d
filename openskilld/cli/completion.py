"""What may come next on a command line, read from the commands' own parsers."""

import argparse
import contextlib
import os

from openskilld.base.errors import OpenskilldError
from openskilld.cli.main import COMMANDS, parser_for
from openskilld.cli.skill_table import source_names
from openskilld.client.session import Session, own_environment
from openskilld.settings.config import load_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from openskilld.api.rows import SkillRow

# Which skills a command has any use for; any other is offered them all.
_SUITS: dict[str, Callable[[SkillRow], bool]] = {
    "enable": lambda row: row["state"] == "disabled",
    "disable": lambda row: row["state"] != "disabled",
    "pin": lambda row: not row["pinned"],
    "unpin": lambda row: row["pinned"],
}


def candidates(words: list[str]) -> list[tuple[str, str]]:
    """Each with a description. `words` follow `openskilld`, and the last is the one being typed."""
    *before, typed = words
    with contextlib.suppress(OpenskilldError):
        possible = _possible(before, typed).items()
        return [(word, about) for word, about in possible if word.startswith(typed) and word.isprintable()]
    return []


def _possible(before: list[str], typed: str) -> dict[str, str]:
    if not before or before == ["help"]:
        return COMMANDS
    if before[0] not in COMMANDS or "--" in before:
        return {}
    command, parser, rest = before[0], parser_for(before[0]), before[1:]
    if rest and (inner := _subcommands(parser).get(rest[0])):
        parser, rest = inner, rest[1:]
    actions = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    options = {option: action for action in actions for option in action.option_strings}
    takes_a_value = {option for option, action in options.items() if action.nargs != 0}
    if before[-1] in takes_a_value:
        return _values(options[before[-1]], command, [])
    if typed.startswith("-"):
        return {option: action.help or "" for option, action in options.items() if option.startswith("--")}
    given = [
        word for last, word in zip(["", *rest], rest, strict=False) if word[:1] != "-" and last not in takes_a_value
    ]
    for at, action in enumerate(action for action in actions if not action.option_strings):
        if at == len(given) or action.nargs in ("*", "+"):
            return {word: about for word, about in _values(action, command, given).items() if word not in given}
    return {}


def _subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    return next((action.choices for action in parser._actions if isinstance(action.choices, dict)), {})


def _values(action: argparse.Action, command: str, given: list[str]) -> dict[str, str]:
    if action.choices:
        return dict.fromkeys(action.choices, "")
    if action.dest == "profile":
        from openskilld.base.places import Places

        return dict.fromkeys(load_config(Places.of_user()).profiles, "")
    if action.dest == "agent":
        from openskilld.base.places import Places
        from openskilld.features.builtins import load_plugins

        return dict.fromkeys(load_plugins(Places.of_user()).registered("register_agents"), "")
    if action.dest == "source" and command == "list":
        return {name: "" for row in _ask("/v1/skills")["skills"] for name in source_names(row) if ":" not in name}
    if action.dest == "variable":
        skill = _ask("/v1/why", name=given[0])
        return dict.fromkeys(skill["missing"]["env"], "missing") | dict.fromkeys(skill["exec"]["variables"], "set")
    if action.option_strings or command == "new" or not str(action.metavar).startswith(("NAME", "GLOB")):
        return {}
    rows, suits = _ask("/v1/skills")["skills"], _SUITS.get(command, bool)
    return {row["name"]: row["state"] for row in rows if row["state"] != "shadowed" and suits(row)}


def _ask(route: str, **keys: str) -> Any:
    return Session().ask(route, own_environment() | {"workspace": os.getcwd(), **keys})
