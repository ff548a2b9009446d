"""Skills as `skill://` resources, with the methods of MCP's Skills extension."""

import base64
import contextlib
import hashlib
import mimetypes
import re
from urllib.parse import quote, unquote

import mcp_types as types
import yaml
from mcp import MCPError
from mcp.extensions.skills import types as extension
from mcp.extensions.skills.catalog import SkillCatalog
from msgspec import Struct

from openskilld.api.routes.manifests import Manifest
from openskilld.client.asynchronous import AsyncClient

MAIN = "SKILL.md"
MAX_DESCRIPTION = 1024


class Resources(Struct):
    client: AsyncClient

    async def list(self, context: object, params: object) -> types.ListResourcesResult:
        resources = [
            types.Resource(uri=uri_of(folder_of(name)), name=name, description=about, mime_type="text/markdown")
            for name, about in (await self._usable()).items()
        ]
        return types.ListResourcesResult(resources=resources)

    async def read(self, context: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        name, file = await self._locate(params.uri)
        content = _main_file(await self._manifest(name))[0] if file == MAIN else await self.client.read_file(name, file)
        return types.ReadResourceResult(contents=[contents(params.uri, content)])

    async def list_skills(self, context: object, params: types.PaginatedRequestParams) -> extension.ListSkillsResult:
        page = await self.client.ask("/v1/manifests", after=params.cursor)
        return extension.ListSkillsResult(skills=[_entry(each) for each in page["skills"]], next_cursor=page["next"])

    async def get_skill(self, context: object, params: extension.GetSkillRequestParams) -> extension.GetSkillResult:
        name, _ = await self._locate(params.uri)
        if params.uri != uri_of(folder_of(name)):
            raise _unknown(params.uri)
        return extension.GetSkillResult(skill=_entry(await self._manifest(name)))

    async def _usable(self) -> dict[str, str]:
        rows = await self.client.skills()
        return {row["name"]: row["description"] for row in rows if row["state"] == "ready" and not row["manual_only"]}

    async def _manifest(self, name: str) -> Manifest:
        manifest: Manifest = (await self.client.ask("/v1/manifests", name=name))["skills"][0]
        return manifest

    async def _locate(self, uri: str) -> tuple[str, str]:
        """The skill and the file within it. Where `a` and `a:b` both match, the longer wins."""
        folders = {f"skill://{folder_of(name)}/": name for name in await self._usable()}
        if not (folder := max(filter(uri.startswith, folders), key=len, default=None)):
            raise _unknown(uri)
        return folders[folder], unquote(uri.removeprefix(folder))


def folder_of(name: str) -> str:
    """`plugin:skill` becomes `plugin/skill`. A name that the standard forbids gets a stable stand-in."""
    return "/".join(part if extension.is_skill_name(part) else _stand_in(part) for part in name.split(":"))


def uri_of(folder: str, file: str = MAIN) -> str:
    return f"skill://{folder}/{quote(file)}"


def contents(uri: str, content: bytes) -> types.TextResourceContents | types.BlobResourceContents:
    kind = "text/markdown" if uri.endswith(".md") else mimetypes.guess_type(uri)[0]
    try:
        return types.TextResourceContents(uri=uri, mime_type=kind, text=content.decode())
    except UnicodeDecodeError:
        return types.BlobResourceContents(uri=uri, mime_type=kind, blob=base64.b64encode(content).decode())


def _stand_in(name: str) -> str:
    words = re.findall("[a-z0-9]+", name.lower()[:56])
    return "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:6]])


def _entry(manifest: Manifest) -> extension.Skill:
    folder, (_, entry) = folder_of(manifest["name"]), _main_file(manifest)
    files = [
        extension.SkillResource(uri=uri_of(folder, file["file"]), digest=f"sha256:{file['sha256']}", size=file["size"])
        for file in manifest["files"]
        if file["file"] != MAIN and "\\" not in file["file"]
    ]
    return extension.Skill(uri=entry.uri, frontmatter=entry.frontmatter, resources=[*entry.resources, *files])


def _main_file(manifest: Manifest) -> tuple[bytes, extension.Skill]:
    """Hosts refuse a SKILL.md that breaks the standard, as many real ones do, so those are written anew."""
    folder = folder_of(manifest["name"])

    def checked(text: str) -> tuple[bytes, extension.Skill]:
        return text.encode(), SkillCatalog({f"{folder}/{MAIN}": text}).skills[uri_of(folder)]

    if manifest["original"]:
        with contextlib.suppress(ValueError):
            return checked(manifest["original"])
    fields = {"name": folder.rpartition("/")[2], "description": manifest["description"][:MAX_DESCRIPTION]}
    front = yaml.dump(fields, Dumper=yaml.CSafeDumper, default_style='"', sort_keys=False, allow_unicode=True)
    return checked(f"---\n{front}---\n{manifest['text']}")


def _unknown(uri: str) -> MCPError:
    return MCPError(types.INVALID_PARAMS, f"There is no resource {uri[:200]!r}. `skills/list` gives them all.")
