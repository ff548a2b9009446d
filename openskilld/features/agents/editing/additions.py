"""What an agent needs in one file, how it is added, and the receipt by which it is taken out again."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from openskilld.features.agents.connections import Receipt
from openskilld.features.agents.editing.jsonc import KeyPath
from openskilld.features.agents.editing.settings_file import SettingsFile, is_read_only, lookup, lookup_list, refusal

OUR_KEY = "openskilld"
_OUR_COMMAND = re.compile(r"(?:^|[/ ])openskilld'? hook [\w-]+(?: --[^;&|]*)?$")
_PROFILE = re.compile(r""" --profile[ =](?:'[^']*'|"[^"]*"|\S+)""")


class Additions(Struct, frozen=True):
    """
    `hooks` gives each event one group, in the layout that Claude Code, Codex and Gemini CLI share, or one bare handler.
    `basics` are top-level keys without which the file is not valid, so they stay as long as anything else does.
    """

    path: str
    hooks: Mapping[str, object] = {}
    values: Mapping[tuple[str, ...], object] = {}
    basics: Mapping[str, object] = {}

    def add(self, text: str | None, receipt: Receipt) -> tuple[str | None, Receipt]:
        """The new text and receipt. A file that already has it all is left alone, wherever things were moved to."""
        wanted = _digest(json.dumps([self.hooks, list(self.values.items())]))
        found = SettingsFile(self.path, text or "")
        if receipt.get("wanted") == wanted and self._present(found):
            return text, receipt
        # A profile that the user gave our hooks narrows what the agent gets, so the new hooks keep it.
        commands = [str(found.get((*hook, "command"))) for hook in our_hooks(found.value)]
        profile = next((match[0] for match in map(_PROFILE.search, commands) if match), "")
        hooks = {event: _with_option(group, profile) for event, group in self.hooks.items()}
        typed_in = all(group in lookup_list(found.value, "hooks", event) for event, group in hooks.items())
        if typed_in and self._present(found) and (not receipt or is_read_only(self.path)):
            return text, {"wanted": wanted}
        # Codex ties approvals to positions, so in a file that has been edited since, what is right stays where it is.
        is_edited = receipt and text is not None and receipt.get("digest") != _digest(text)
        right = {event for event, group in hooks.items() if group in lookup_list(found.value, "hooks", event)}
        spared = {event: hooks[event] for event in right} if is_edited else {}
        text = self.remove(text, receipt, spared)
        document = SettingsFile(self.path, text or "")
        for key in self.basics.keys() - document.value.keys():
            document.put((key,), self.basics[key])
        replaced = [(path, value, document.get(path)) for path, value in self.values.items()]
        written = [document.put(path, value) for path, value, was in replaced if value != was]
        for event, group in ((event, group) for event, group in hooks.items() if event not in spared):
            # At the end, because Codex ties its approval of the user's own hooks to their positions.
            written.append(document.put(("hooks", event, len(lookup_list(document.value, "hooks", event))), group))
        return document.text if document.undo else text, {
            "wanted": wanted,
            "digest": "" if spared else _digest(document.text),
            "existed": receipt.get("existed", True) if spared else text is not None,
            "undo": document.undo,
            "replaced": replaced,
            "written": [*written, *(receipt.get("written", [()]) if spared else ())],
        }

    def remove(self, text: str | None, receipt: Receipt, spared: Mapping[str, object] = {}) -> str | None:
        """None where the file should go. With no receipt, what bears our name or came with our hooks goes."""
        if text is None:
            return None
        if receipt.get("digest") == _digest(text):
            for start, end, old in receipt["undo"]:
                text = text[:start] + old + text[end:]
            return text if receipt["existed"] else None
        document = SettingsFile(self.path, text)
        emptied = []
        for hook in reversed(list(our_hooks(document.value))):
            if document.get(hook[:3]) == spared.get(str(hook[1])):
                continue
            document.drop(hook[:3] if len(document.get(hook[:-1])) == 1 else hook)
            emptied.append(hook[:2])
        wired = bool(emptied or spared) or not self.hooks
        assumed: list[tuple[tuple[str, ...], Any, Any]] = [
            (path, value, None) for path, value in self.values.items() if wired or path[-1] == OUR_KEY
        ]
        for keys, value, was in receipt.get("replaced", assumed):
            now = document.get(path := tuple(keys))
            if now == value or (now is not None and path[-1] == OUR_KEY):
                document.drop(path) if was is None else document.put(path, was)
                emptied.append(path[:-1])
        for parent in emptied:
            _drop_empty(document, parent, [tuple(each) for each in receipt.get("written", [()])])
        is_empty = not document.text.strip("{} \t\r\n") or (self.basics and document.value == self.basics)
        return None if receipt.get("existed") is False and is_empty else document.text

    def as_text(self) -> str:
        """For the user to add by hand."""
        document = SettingsFile(self.path, "")
        for path, value in self.values.items():
            document.put(path, value)
        for key, value in self.basics.items():
            document.put((key,), value)
        for event, group in self.hooks.items():
            document.put(("hooks", event, 0), group)
        return document.text

    def _present(self, document: SettingsFile) -> bool:
        events = {hook[1] for hook in our_hooks(document.value)}
        return events == set(self.hooks) and all(document.get(path) == value for path, value in self.values.items())


class OwnFile(Struct, frozen=True):
    """A file that is wholly ours, known by its first line. Keep that line the same from release to release."""

    path: str
    content: str

    def add(self, text: str | None, receipt: Receipt) -> tuple[str | None, Receipt]:
        if self.remove(text, receipt) is not None:
            raise refusal(self.path, "openskilld did not write it, and needs its name")
        return self.content, {}

    def remove(self, text: str | None, receipt: Receipt) -> str | None:
        return None if text and text.startswith(self.content.partition("\n")[0]) else text

    def as_text(self) -> str:
        return self.content


def our_hooks(settings: Mapping[str, Any]) -> Iterator[KeyPath]:
    """The path of each handler that runs `openskilld hook`, from whichever installation."""
    events = settings.get("hooks")
    for event in events if isinstance(events, dict) else ():
        for group_index, group in enumerate(lookup_list(events, event)):
            if _OUR_COMMAND.search(str(lookup(group, "command"))):
                yield "hooks", event, group_index
            for index, handler in enumerate(lookup_list(group, "hooks")):
                if _OUR_COMMAND.search(str(lookup(handler, "command"))):
                    yield "hooks", event, group_index, "hooks", index


def _with_option(value: Any, option: str) -> Any:
    if isinstance(value, list):
        return [_with_option(each, option) for each in value]
    if isinstance(value, dict):
        return {key: each + option if key == "command" else _with_option(each, option) for key, each in value.items()}
    return value


def _drop_empty(document: SettingsFile, path: KeyPath, written: list[KeyPath]) -> None:
    """Drops `path` and its parents while they are empty and we made them."""
    while path and document.get(path) in ({}, []) and any(path[: len(made)] == made for made in written):
        document.drop(path)
        path = path[:-1]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
