"""The frontmatter keys that tell an agent how to run a skill, as data."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict

from openskilld.pipeline.verdict import Verdict
from openskilld.skill.model import Value
from openskilld.skill.values import is_nothing, prose, words

# These grant a power, so they count only once the workspace is trusted.
_NEED_TRUST = ("allowed-tools", "hooks", "command-dispatch")
# A rule such as `Bash(git add:*)` keeps its spaces and commas.
_TOOL_RULE = re.compile(r"""[^\s,()\[\]"']+(?:\((?>(?:[^()]|\([^()]*+\))*)\))?""")


class RunOptions(TypedDict):
    allowed_tools: list[str]
    disallowed_tools: list[str]
    model: str | None
    effort: str | None
    context: str | None
    agent: str | None
    hooks: Any


def run_options(verdict: Verdict, folders: Mapping[str, str]) -> RunOptions:
    fields = _honoured(verdict)
    return {
        "allowed_tools": _tool_rules(fields.get("allowed-tools"), folders),
        "disallowed_tools": _tool_rules(fields.get("disallowed-tools"), folders),
        "model": prose(fields.get("model")) or None,
        "effort": prose(fields.get("effort")) or None,
        "context": prose(fields.get("context")) or None,
        "agent": prose(fields.get("agent")) or None,
        "hooks": fields.get("hooks") or None,
    }


def command_tool(verdict: Verdict) -> str | None:
    """The tool that the slash command calls instead of asking the model."""
    fields = _honoured(verdict)
    return (prose(fields.get("command-dispatch")).lower() == "tool" and prose(fields.get("command-tool"))) or None


def argument_names(verdict: Verdict) -> list[str]:
    declared = verdict.skill.frontmatter.get("arguments")
    if isinstance(declared, list):
        return [prose(item.get("name") if isinstance(item, dict) else item) for item in declared]
    return words(declared) if isinstance(declared, str) else list(declared or ())


def withheld_notices(verdict: Verdict) -> list[str]:
    withheld = [f"`{key}`" for key in _NEED_TRUST if not is_nothing(verdict.skill.frontmatter.get(key))]
    if verdict.root.trusted or not withheld:
        return []
    return [
        f"Ignored in {verdict.name}, whose workspace is untrusted: {', '.join(withheld)}. "
        f"If you trust the workspace, run `{verdict.root.trust_command()}`."
    ]


def _honoured(verdict: Verdict) -> Mapping[str, Value]:
    fields = verdict.skill.frontmatter
    return fields if verdict.root.trusted else {key: fields[key] for key in fields if key not in _NEED_TRUST}


def _tool_rules(value: Value | None, folders: Mapping[str, str]) -> list[str]:
    if is_nothing(value):
        return []
    # Joined first, because YAML's `[Bash(a, b)]` splits a rule at its comma.
    rules = _TOOL_RULE.findall(", ".join(map(prose, value)) if isinstance(value, list) else prose(value))
    for placeholder, folder in folders.items():
        rules = [rule.replace(placeholder, folder) for rule in rules]
    return rules
