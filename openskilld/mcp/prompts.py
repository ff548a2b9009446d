"""Slash commands as MCP prompts."""

import json

import mcp_types as types
from mcp import MCPError
from msgspec import Struct, field

from openskilld.client.asynchronous import AsyncClient
from openskilld.client.replies import Command
from openskilld.features.activation.placeholders import join_arguments


class Prompts(Struct):
    client: AsyncClient
    run_by_user: set[str] = field(default_factory=set)  # the model may read their files, even if manual-only

    async def list(self, context: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_prompt(command) for command in await self.client.commands()])

    async def get(self, context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        outcome = await self.client.dispatch(f"/{params.name} {await self._typed(params)}")
        if outcome["kind"] == "text":
            raise MCPError(types.INVALID_PARAMS, outcome["note"] or "The prompt's name must not be empty.")
        self.run_by_user |= {params.name, outcome["name"]}
        if outcome["kind"] == "tool":
            call = outcome["tool_call"]
            text = f"Call the tool `{call['name']}` with exactly this input: {json.dumps(call['input'])}"
        else:
            text = outcome["text"]
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])

    async def _typed(self, params: types.GetPromptRequestParams) -> str:
        """The arguments as the user would have typed them after the command."""
        given = params.arguments or {}
        if given.keys() <= {"args"}:
            return given.get("args", "")
        names = next((each["arguments"] for each in await self.client.commands() if each["name"] == params.name), [])
        if unknown := given.keys() - {*names}:
            known = ", ".join(names) or "args"
            raise MCPError(types.INVALID_PARAMS, f"{params.name} has no argument {min(unknown)!r}. Known: {known}.")
        return join_arguments([given.get(name, "") for name in names[: max(map(names.index, given)) + 1]])


def _prompt(command: Command) -> types.Prompt:
    named = [types.PromptArgument(name=name, required=False) for name in command["arguments"]]
    rest = types.PromptArgument(name="args", description=command["argument_hint"] or "Arguments", required=False)
    return types.Prompt(name=command["name"], description=command["description"], arguments=named or [rest])
