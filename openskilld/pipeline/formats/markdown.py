"""`markdown`, with no tags, for hosts that escape angle brackets."""

from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.format import INSTRUCTIONS, Format


@hookimpl
def register_formats() -> list[Format]:
    return [Format("markdown", _entry, _block, _group)]


def _entry(name: str, description: str, path: str) -> str:
    return f"- {name}" + (f" ({path})" if path else "") + (f": {description}" if description else "") + "\n"


def _group(pattern: str, entries: list[str]) -> str:
    return f"In {pattern}:\n{''.join(entries)}\n"


def _block(parts: list[str], notice: str) -> str:
    return f"{INSTRUCTIONS}\n{''.join(parts)}{notice}".rstrip("\n") + "\n"
