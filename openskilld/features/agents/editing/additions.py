"""What an agent needs in one file, how it is added, and the receipt by which it is taken out again."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from openskilld.features.agents.connections import Receipt
from openskilld.features.agents.editing.jsonc import KeyPath
from openskilld.features.agents.editing.settings_file import SettingsFile, lookup, lookup_list, refusal

OUR_KEY = "openskilld"
_OUR_COMMAND = re.compile(r"(?:^|[/ ])openskilld'? hook [\w-]+(?: --[^;&|]*)?$")


class Additions(Struct, frozen=True):
    """`hooks` gives each event one group, in the layout that Claude Code, Codex and Gemini CLI share."""

    path: str
    hooks: Mapping[str, object] = {}
    values: Mapping[tuple[str, ...], object] = {}

    def add(self, text: str | None, receipt: Receipt) -> tuple[str | None, Receipt]:
        """The new text and receipt. A file that already has it all is left alone, wherever things were moved to."""
        wanted = _digest(json.dumps([self.hooks, list(self.values.items())]))
        if receipt.get("wanted") == wanted and self._present(SettingsFile(self.path, text or "")):
            return text, receipt
        text = self.remove(text, receipt)
        document = SettingsFile(self.path, text or "")
        replaced = [(path, value, document.get(path)) for path, value in self.values.items()]
        written = [document.put(path, value) for path, value, was in replaced if value != was]
        for event, group in self.hooks.items():
            # At the end, because Codex ties its approval of the user's own hooks to their positions.
            written.append(document.put(("hooks", event, len(lookup_list(document.value, "hooks", event))), group))
        return document.text if written else text, {
            "wanted": wanted,
            "digest": _digest(document.text),
            "existed": text is not None,
            "undo": document.undo,
            "replaced": replaced,
            "written": written,
        }

    def remove(self, text: str | None, receipt: Receipt) -> str | None:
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
            document.drop(hook if len(document.get(hook[:-1])) > 1 else hook[:-2])
            emptied.append(hook[:2])
        wired = bool(emptied) or not self.hooks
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
        return None if receipt.get("existed") is False and not document.text.strip("{} \t\r\n") else document.text

    def _present(self, document: SettingsFile) -> bool:
        events = {hook[1] for hook in our_hooks(document.value)}
        return events == set(self.hooks) and all(document.get(path) == value for path, value in self.values.items())


class OwnFile(Struct, frozen=True):
    """A file that is wholly ours, known by its first line."""

    path: str
    content: str

    def add(self, text: str | None, receipt: Receipt) -> tuple[str | None, Receipt]:
        if self.remove(text, receipt) is not None:
            raise refusal(self.path, "openskilld did not write it, and needs its name")
        return self.content, {}

    def remove(self, text: str | None, receipt: Receipt) -> str | None:
        return None if text and text.startswith(self.content.partition("\n")[0]) else text


def our_hooks(settings: Mapping[str, Any]) -> Iterator[KeyPath]:
    """The path of each handler that runs `openskilld hook`, from whichever installation."""
    events = settings.get("hooks")
    for event in events if isinstance(events, dict) else ():
        for group_index, group in enumerate(lookup_list(events, event)):
            for index, handler in enumerate(lookup_list(group, "hooks")):
                if _OUR_COMMAND.search(str(lookup(handler, "command"))):
                    yield "hooks", event, group_index, "hooks", index


def _drop_empty(document: SettingsFile, path: KeyPath, written: list[KeyPath]) -> None:
    """Drops `path` and its parents while they are empty and we made them."""
    while path and document.get(path) in ({}, []) and any(path[: len(made)] == made for made in written):
        document.drop(path)
        path = path[:-1]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
