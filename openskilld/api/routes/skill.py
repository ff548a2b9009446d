"""One skill as the model would load it, or one of its bundled files."""

import base64
import os
from typing import Annotated, Literal, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, SkillName
from openskilld.base.validation import about, text
from openskilld.engine.caller import boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import model_skill, user_skill
from openskilld.features.activation.activate import Activation, activate
from openskilld.features.activation.bundle import Bundle
from openskilld.features.activation.placeholders import join_arguments
from openskilld.features.usage.counts import count_use


def _arguments(value: object) -> str:
    return join_arguments([text(word) for word in value]) if isinstance(value, list) else text(value).strip()


def _file(value: object) -> str:
    if "\0" in (name := text(value)) or not 0 < len(name) <= 4096:
        raise ValueError("be a path within the skill, such as references/api.md")
    return name


class SkillRequest(Request, frozen=True, kw_only=True):
    name: SkillName
    args: Annotated[str | list[str], _arguments, about("Arguments: one string as typed, or a list of words")] = ""
    file: Annotated[str, _file, about("Give this bundled file instead of the instructions")] = ""
    by_user: Annotated[bool, boolean, about("The user ran it, so allow what `/v1/dispatch` allows")] = False


class BundledFile(TypedDict):
    name: str
    file: str
    size: int
    encoding: Literal["utf-8", "base64"]
    content: str


def answer(app: App, catalog: Catalog, request: SkillRequest) -> Reply[Activation | BundledFile]:
    if found := catalog.lookup(request.name):
        app.demand.signal(catalog, [found])
        if found.has_recipes and found.lacks_binary:
            from openskilld.features.install.explain import refuse_until_installed

            refuse_until_installed(catalog, found)
    verdict = (request.by_user and user_skill(catalog, request.name)) or model_skill(catalog, request.name)
    if not request.file:
        activation = activate(catalog, verdict, str(request.args))
        count_use(catalog, verdict.name)
        return Reply(activation)
    content = Bundle(verdict).read(file := os.path.normpath(request.file))
    reply: BundledFile = {"name": verdict.name, "file": file, "size": len(content), "encoding": "utf-8", "content": ""}
    try:
        return Reply({**reply, "content": content.decode()})
    except UnicodeDecodeError:
        return Reply({**reply, "encoding": "base64", "content": base64.b64encode(content).decode()})
