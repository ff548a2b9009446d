"""Turns a skill and its arguments into what an agent needs to run it."""

import os
import re
from html import escape
from typing import Any

from openskilld.activation.access import command_name
from openskilld.activation.bundle import Bundle, Listing
from openskilld.activation.options import argument_names, run_options, withheld_notices
from openskilld.activation.placeholders import fill
from openskilld.engine.catalog import Catalog
from openskilld.errors import OpenskilldError
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.frontmatter import decode, read_document
from openskilld.skill.model import Unreadable
from openskilld.text import some_of

FILES_IN_TEXT = 50

_INLINE_COMMAND = re.compile(r"!(?:(?<!\S!)`[^`\n]+`|(?<=```!))")


def activate(catalog: Catalog, verdict: Verdict, args: str) -> dict[str, Any]:
    bundle, folders = Bundle(verdict), _folders(catalog, verdict)
    listing, base_dir = bundle.listing(), folders["{baseDir}"]
    body = fill(_body(bundle, verdict), args, argument_names(verdict), folders)
    text = _instructions(verdict, base_dir, body, listing)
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


def _instructions(verdict: Verdict, base_dir: str, body: str, listing: Listing) -> str:
    opening = [f"Base directory for this skill: {base_dir}", verdict.exec_note]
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
