"""
Slash commands for the skills that Claude Code does not read, which its terminal would refuse before any hook runs.

They are one plugin of empty commands, and the hook supplies the text. A link to the skill would give it the rank of
the user's own, run its inline commands and grant its `allowed-tools`.
"""

import contextlib
import glob
import json
import os
import re
import time
from collections.abc import Iterable

from openskilld.base.files import write_atomically
from openskilld.base.places import Places
from openskilld.features.activation.access import command_name
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import read_text
from openskilld.pipeline.shorten import shorten
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.values import flag, prose

MAX_COMMANDS = 2000
_NAME = re.compile(r"(?!.*---)\w[\w.:()+-]*")
_SESSION = re.compile(r"[\w-]{1,100}", re.ASCII)
_DESCRIPTION = 120
_ATTACHED_SECONDS = 600


def manifest_edit(folder: str, places: Places, verdicts: Iterable[Verdict], others: Iterable[str] = ()) -> FileEdit:
    """`others` name the commands of projects. Nothing else that a project wrote comes into the user's folder."""
    about = {
        command_name(each): _about(each)
        for each in verdicts
        if flag(each.skill.frontmatter.get("user-invocable")) is not False
    }
    about = {name: {"description": "A project's skill"} for name in others} | about
    text = f'Follow the skill that comes with this message. Only a long one is attached, as @"{_attachment(places)}"'
    commands = {
        name: {"content": f"---\nname: {json.dumps(name)}\ndisable-model-invocation: true\n---\n{text}", **about[name]}
        for name in sorted([name for name in about if _NAME.fullmatch(name)][:MAX_COMMANDS])
    }
    manifest = {"name": "openskilld", "description": "Kept current by openskilld", "commands": commands}
    path = f"{folder}/skills/openskilld-commands/.claude-plugin/plugin.json"
    return FileEdit(path, read_text(path), f"{json.dumps(manifest, indent=1)}\n" if commands else None)


def attach(places: Places, session: str, text: str) -> bool:
    """Each command mentions this file, which Claude Code reads after the hooks have run."""
    if not _SESSION.fullmatch(session):
        return False
    with contextlib.suppress(OSError):
        if not text:
            os.unlink(_attachment(places, session))
            return False
        write_atomically(_attachment(places, session), text.encode(errors="replace"), durable=False)
        for path in glob.glob(glob.escape(_attachment(places, "\0")).replace("\0", "*")):
            if time.time() - os.path.getmtime(path) > _ATTACHED_SECONDS:
                os.unlink(path)
        return True
    return False


def _attachment(places: Places, session: str = "${CLAUDE_SESSION_ID}") -> str:
    return f"{places.state}/conversations/skill-{session}.md"


def _about(verdict: Verdict) -> dict[str, str]:
    if verdict.held or verdict.state == "disabled":
        return {"description": "Held" if verdict.held else "Disabled"}
    hint = prose(verdict.skill.frontmatter.get("argument-hint"))
    return {"description": shorten(verdict.description, _DESCRIPTION)} | ({"argumentHint": hint} if hint else {})
