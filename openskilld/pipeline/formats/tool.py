"""One `Skill` tool definition that holds the fitted list. The budget covers the whole JSON."""

import json

from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.format import Format

OPENAI_DESCRIPTION = 1024  # the most characters that Azure OpenAI documents for a function's description

_INSTRUCTIONS = (
    "Loads a skill's instructions. Before you act, call this for each skill {} that clearly applies to a part of the "
    "task: several, one or none."
)
_NAME = "The skill's name"


@hookimpl
def register_formats() -> list[Format]:
    blocks = {"anthropic-tool": _anthropic, "openai-tool": _chat_completions, "openai-responses-tool": _responses}
    return [Format(name, _entry, block) for name, block in blocks.items()]


def _entry(name: str, description: str, path: str) -> str:
    return f"- {name}: {description}\n" if description else f"- {name}\n"


def _tool(parts: list[str], notice: str, schema_key: str, longest: float = float("inf")) -> dict[str, object]:
    """A list that is too long for the description goes with the parameter that takes one of its names."""
    listed = f"\n\n{''.join(parts)}{notice}".rstrip()
    description, about_name = _INSTRUCTIONS.format("below") + listed, _NAME
    if len(description) > longest:
        description, about_name = _INSTRUCTIONS.format("listed under `skill`"), _NAME + listed
    properties = {
        "skill": {"type": "string", "description": about_name},
        "args": {"type": "string", "description": "Arguments, if any"},
    }
    schema = {"type": "object", "properties": properties, "required": ["skill"]}
    return {"name": "Skill", "description": description, schema_key: schema}


def _anthropic(parts: list[str], notice: str) -> str:
    return _written(_tool(parts, notice, "input_schema"))


def _chat_completions(parts: list[str], notice: str) -> str:
    return _written({"type": "function", "function": _tool(parts, notice, "parameters", OPENAI_DESCRIPTION)})


def _responses(parts: list[str], notice: str) -> str:
    # That API is strict by default, which would make `args` required.
    return _written({"type": "function", **_tool(parts, notice, "parameters", OPENAI_DESCRIPTION), "strict": False})


def _written(definition: dict[str, object]) -> str:
    return json.dumps(definition, ensure_ascii=False) + "\n"
