"""Starts a skill that passes the standard."""

import os
import re
import textwrap

import yaml

from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.base.files import write_atomically
from openskilld.base.text import one_line
from openskilld.features.authoring.description import PLACEHOLDER
from openskilld.features.authoring.standard import LONGEST, name_problems

_GATES = """\
To offer the skill only where it can work, name what it needs:
metadata:
  openclaw:
    requires:
      bins:
        - gh
"""
_BODY = """\
Write the steps for a capable colleague who is new to the task.

1. Give exact commands.
2. Say what a good result looks like.
3. Keep long material in files beside this one, and say when to open each.
"""


def scaffold(root: str, name: str, description: str = "") -> str:
    """Returns the new file's path. Nothing that is there is ever overwritten."""
    if problem := next(name_problems(name, name), None):
        fitting = "-".join(re.findall(r"[^\W_]+", name.lower()))[: LONGEST["name"]].strip("-") or "release-notes"
        raise bad_request(f"Cannot start that skill: {problem}. Try `openskilld new {fitting}`.")
    description = one_line(description) or f"{PLACEHOLDER}. Use when the user asks for {name.replace('-', ' ')}."
    if len(description) > LONGEST["description"]:
        raise bad_request(f"The description may have at most {LONGEST['description']:,} characters. Shorten it.")
    front = yaml.safe_dump({"name": name, "description": description}, allow_unicode=True, sort_keys=False, width=2000)
    title = name.replace("-", " ").capitalize()
    text = f"---\n{front}{textwrap.indent(_GATES, '# ')}---\n\n# {title}\n\n{_BODY}"
    folder = os.path.join(root, name)
    os.makedirs(root, exist_ok=True)
    try:
        os.mkdir(folder)
    except FileExistsError:
        raise OpenskilldError("exists", f"{folder} exists already. Edit it, or choose another name.", 409) from None
    # The folder's mode shows what the umask allows.
    write_atomically(path := os.path.join(folder, "SKILL.md"), text.encode(), os.stat(folder).st_mode & 0o666)
    return path
