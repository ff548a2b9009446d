"""What may come next on a command line, read from the commands' own parsers."""

import argparse
import os

from openskilld.base.errors import OpenskilldError
from openskilld.cli.main import COMMANDS, parser_for
from openskilld.client.session import Session, own_environment

_TAKE_A_SKILL = ("why", "show", "install", "uninstall", "exec")


def candidates(words: list[str]) -> list[tuple[str, str]]:
    """Each with a description. `words` follow `openskilld`, and the last is the one being typed."""
    *before, typed = words
    return [(word, about) for word, about in _possible(before, typed).items() if word.startswith(typed)]


def _possible(before: list[str], typed: str) -> dict[str, str]:
    if not before:
        return COMMANDS
    if before[0] not in COMMANDS or "--" in before:
        return {}
    actions = [action for action in parser_for(before[0])._actions if action.help != argparse.SUPPRESS]
    options = {option: action for action in actions for option in action.option_strings}
    if (pending := options.get(before[-1])) and pending.nargs != 0:
        return dict.fromkeys(pending.choices or (), "")
    if typed.startswith("-"):
        return {option: action.help or "" for option, action in options.items() if option.startswith("--")}
    if before[0] in _TAKE_A_SKILL:
        return _skills()
    return {choice: "" for action in actions if not action.option_strings for choice in action.choices or ()}


def _skills() -> dict[str, str]:
    try:
        rows = Session().ask("/v1/skills", own_environment() | {"workspace": os.getcwd()})["skills"]
    except OpenskilldError:
        return {}
    return {row["name"]: row["state"] for row in rows if row["state"] != "shadowed" and row["name"].isprintable()}
