"""One `Skill` tool definition whose description is the fitted list. The budget covers the whole JSON."""

import json

from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.format import Format

_INSTRUCTIONS = (
    "Loads a skill's instructions. If a skill below clearly applies to the task, call this with the one most "
    "specific before you act. Otherwise do not call it.\n\n"
)
_PARAMETERS = {
    "type": "object",
    "properties": {
        "skill": {"type": "string", "description": "The skill's name"},
        "args": {"type": "string", "description": "Arguments, if any"},
    },
    "required": ["skill"],
}


@hookimpl
def register_formats() -> list[Format]:
    return [Format("anthropic-tool", _entry, _anthropic), Format("openai-tool", _entry, _openai)]


def _entry(name: str, description: str, path: str) -> str:
    return f"- {name}: {description}\n" if description else f"- {name}\n"


def _tool(parts: list[str], notice: str, schema_key: str) -> dict[str, object]:
    description = f"{_INSTRUCTIONS}{''.join(parts)}{notice}".rstrip()
    return {"name": "Skill", "description": description, schema_key: _PARAMETERS}


def _anthropic(parts: list[str], notice: str) -> str:
    return json.dumps(_tool(parts, notice, "input_schema"), ensure_ascii=False) + "\n"


def _openai(parts: list[str], notice: str) -> str:
    function = _tool(parts, notice, "parameters")
    return json.dumps({"type": "function", "function": function}, ensure_ascii=False) + "\n"
