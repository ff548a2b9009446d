"""`xml`, the compact default, and `agentskills`, the catalogue layout of the Agent Skills standard."""

from html import escape

from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.format import INSTRUCTIONS, Format


@hookimpl
def register_formats() -> list[Format]:
    return [Format("xml", _compact_entry, _block, _group), Format("agentskills", _standard_entry, _block, _group)]


def _attribute(value: str) -> str:
    return escape(value, quote=False).replace('"', "&quot;")


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text, quote=False)}</{tag}>" if text else ""


def _compact_entry(name: str, description: str, path: str) -> str:
    opening = f'<skill name="{_attribute(name)}"' + (f' path="{_attribute(path)}"' if path else "")
    return f"{opening}>{escape(description, quote=False)}</skill>\n" if description else f"{opening}/>\n"


def _standard_entry(name: str, description: str, path: str) -> str:
    fields = _element("name", name) + _element("description", description) + _element("location", path)
    return f"<skill>{fields}</skill>\n"


def _group(pattern: str, entries: list[str]) -> str:
    return f'<group path="{_attribute(pattern)}">\n{"".join(entries)}</group>\n'


def _block(parts: list[str], notice: str) -> str:
    notice = f"{notice}\n" if notice else ""
    return f"{INSTRUCTIONS}{notice}<available_skills>\n{''.join(parts)}</available_skills>\n"
