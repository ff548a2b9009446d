"""Turns a skill and its arguments into what an agent needs to run it."""

import os
import re
from html import escape
from typing import Literal, TypedDict

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.text import some_of
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import command_name
from openskilld.features.activation.bundle import Bundle, Listing
from openskilld.features.activation.options import RunOptions, argument_names, run_options, withheld_notices
from openskilld.features.activation.placeholders import fill
from openskilld.features.libraries.running import library_note
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.frontmatter import decode, read_document

FILES_IN_TEXT = 50

_INLINE_COMMAND = re.compile(r"!(?:(?<!\S!)`[^`\n]+`|(?<=```!))")


class Message(TypedDict):
    role: Literal["user"]
    content: str


class Messages(TypedDict):
    messages: list[Message]  # for the model
    notices: list[str]  # for the user


class Activation(RunOptions, Messages):
    name: str
    description: str
    path: str
    source: str
    base_dir: str
    args: str
    body: str
    files: list[str]
    files_complete: bool
    text: str


def activate(catalog: Catalog, verdict: Verdict, args: str) -> Activation:
    bundle, folders = Bundle(verdict), _folders(catalog, verdict)
    listing, base_dir = bundle.listing(), folders["{baseDir}"]
    declared = verdict.root.commands or "argument-hint" in verdict.skill.frontmatter
    body = fill(_body(bundle, verdict), args, argument_names(verdict), folders, declared)
    text = _instructions(verdict, base_dir, body, listing, library_note(catalog, verdict))
    return {
        "name": verdict.name,
        "description": verdict.description,
        "path": catalog.paths.mapped(verdict.file.path),
        "source": verdict.root.source,
        "base_dir": base_dir,
        "args": args,
        "body": body,
        "files": listing.files,
        "files_complete": listing.complete,
        **run_options(verdict, folders),
        "text": text,
        "messages": [{"role": "user", "content": content} for content in (_metadata(verdict, args), text)],
        "notices": withheld_notices(verdict) + _link_notices(verdict, listing),
    }


def _body(bundle: Bundle, verdict: Verdict) -> str:
    try:
        return read_document(decode(bundle.read(bundle.main_file))).body.lstrip("\n").rstrip()
    except Unreadable as error:
        # The file was saved again between the check and this read.
        raise OpenskilldError("invalid", f"{verdict.file.path}: {error.cause}.", 403) from None


def _folders(catalog: Catalog, verdict: Verdict) -> dict[str, str]:
    own = os.path.dirname(verdict.file.path)
    folders = {
        "{baseDir}": own,
        "${CLAUDE_SKILL_DIR}": own,
        "${CLAUDE_PROJECT_DIR}": catalog.caller.workspace,
        "${CLAUDE_PLUGIN_ROOT}": verdict.root.package,
    }
    return {placeholder: catalog.paths.mapped(folder) for placeholder, folder in folders.items() if folder}


def _instructions(verdict: Verdict, base_dir: str, body: str, listing: Listing, libraries: str) -> str:
    opening = [f"Base directory for this skill: {base_dir}", verdict.exec_note, libraries]
    if _INLINE_COMMAND.search(body):
        opening.append("The commands marked with ! below have not been run.")
    if listing.refused and not verdict.root.trusted:
        opening.append(f"Do not open these links, which lead out of the skill: {some_of(list(listing.refused), 20)}")
    files = [f"- {name}" for name in listing.files[:FILES_IN_TEXT]]
    if len(listing.files) > FILES_IN_TEXT or not listing.complete:
        files.append("(and more)")
    closing = ["Bundled files, relative to the base directory:", *files] if files else []
    return "\n\n".join(filter(None, ("\n".join(filter(None, opening)), body, "\n".join(closing)))) + "\n"


def _metadata(verdict: Verdict, args: str) -> str:
    """The short message that a host shows to its user, in the tags that Claude Code uses for it."""
    parts = {"message": f"Loading the skill {verdict.name}", "name": f"/{command_name(verdict)}", "args": args}
    return "\n".join(f"<command-{tag}>{escape(text, False)}</command-{tag}>" for tag, text in parts.items() if text)


def _link_notices(verdict: Verdict, listing: Listing) -> list[str]:
    links: dict[str, list[str]] = {}
    for link, reason in listing.refused.items():
        links.setdefault(reason, []).append(link)
    return [f"Refused among the files of {verdict.name}: {some_of(names)}: {why}." for why, names in links.items()]
