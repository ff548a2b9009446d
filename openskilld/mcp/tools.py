"""What the model can call: search, load a skill, read one of its files."""

import base64
import json
import mimetypes
from collections.abc import Awaitable, Callable
from typing import Any

import mcp_types as types
from mcp import MCPError
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from openskilld.base.errors import OpenskilldError
from openskilld.client.asynchronous import AsyncClient
from openskilld.client.replies import SearchResult
from openskilld.mcp.prompts import Prompts
from openskilld.mcp.resources import MAX_DESCRIPTION, contents, folder_of, uri_of

DEFAULT_BUDGET = 4000  # Claude Code cuts a tool's description near 4,096 characters

_ALWAYS_LOAD = {"anthropic/alwaysLoad": True}  # or Claude Code sends only the name, and so hides the list
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SearchSkills(_Input):
    """Finds skills for a task, including those that `load_skill` has no room to list."""

    query: str = Field(description="The task, or a few words about it")
    limit: int = Field(8, ge=1, le=50)


class LoadSkill(_Input):
    """Loads a skill's instructions. Call it before you act whenever a skill clearly applies to the task."""

    name: str = Field(description="The skill's name")
    args: str = Field("", description="Arguments, if any")


class ReadSkillFile(_Input):
    """Reads a file that comes with a skill. Loading the skill lists its files."""

    name: str = Field(description="The skill's name")
    file: str = Field(description="The path relative to the skill's folder, such as references/api.md")


class Tools(Struct):
    client: AsyncClient
    prompts: Prompts
    budget: int | None
    agent: str | None  # a known host, which may list some skills by other means

    async def list(self, context: object, params: object) -> types.ListToolsResult:
        descriptions = {"load_skill": await self._fitted_list()}
        tools = [
            types.Tool(
                name=name,
                description=descriptions.get(name) or model.__doc__,
                input_schema={key: value for key, value in model.model_json_schema().items() if key != "description"},
                annotations=_READ_ONLY,
                _meta=_ALWAYS_LOAD if descriptions.get(name) else None,
            )
            for name, (model, _) in self._tools().items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(self, context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in (tools := self._tools()):
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {params.name!r}. Known: {', '.join(tools)}.")
        model, run = tools[params.name]
        try:
            return types.CallToolResult(content=[await run(model.model_validate(params.arguments or {}))])
        except OpenskilldError as error:
            problem = error.message
        except ValidationError as error:
            problem = " ".join(f"`{each['loc'][0]}`: {each['msg']}." for each in error.errors())
        # As a result and not a protocol error, so that the model reads it and can correct itself.
        return types.CallToolResult(content=[types.TextContent(text=problem)], is_error=True)

    def _tools(self) -> dict[str, tuple[type[_Input], Callable[[Any], Awaitable[types.ContentBlock]]]]:
        return {
            "search_skills": (SearchSkills, self._search),
            "load_skill": (LoadSkill, self._load),
            "read_skill_file": (ReadSkillFile, self._read),
        }

    async def _fitted_list(self) -> str:
        if self.agent:
            return str((await self.client.ask("/v1/hook", budget=self.budget))["tool"])
        budget = self.budget
        if budget is None:
            budget = min(DEFAULT_BUDGET, (await self.client.block())["budget"])
        keys = {"budget": budget, "format": "anthropic-tool", "search_tool": "search_skills"}
        definition = (await self.client.ask("/v1/prompt", **keys))["text"]
        return str(json.loads(definition)["description"]) if definition else ""

    async def _search(self, given: SearchSkills) -> types.ContentBlock:
        lines = map(_result_line, await self.client.search(given.query, limit=given.limit))
        return types.TextContent(text="\n".join(lines) or "No skill matches. Try other words, or go on without one.")

    async def _load(self, given: LoadSkill) -> types.ContentBlock:
        return types.TextContent(text=(await self.client.show(given.name, given.args))["text"])

    async def _read(self, given: ReadSkillFile) -> types.ContentBlock:
        content = await self.client.read_file(given.name, given.file, by_user=given.name in self.prompts.run_by_user)
        if (kind := mimetypes.guess_type(given.file)[0]) in _IMAGES:
            return types.ImageContent(data=base64.b64encode(content).decode(), mime_type=kind)
        resource = contents(uri_of(folder_of(given.name), given.file), content)
        if isinstance(resource, types.TextResourceContents):
            return types.TextContent(text=resource.text)
        return types.EmbeddedResource(resource=resource)


def _result_line(found: SearchResult) -> str:
    state = "" if found["state"] == "ready" else f" ({found['state']}: {found['reason']})"
    return f"- {found['name']}{state}: {found['description'][:MAX_DESCRIPTION]}"
