"""One skill as the model would load it, or one of its bundled files."""

import base64
import os
from typing import Any

from openskilld.activation.access import model_skill, user_skill
from openskilld.activation.activate import activate
from openskilld.activation.bundle import Bundle
from openskilld.activation.placeholders import join_arguments
from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, boolean, text
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine


def _arguments(value: object) -> str:
    return join_arguments([text(word) for word in value]) if isinstance(value, list) else text(value).strip()


def _file(value: object) -> str:
    if "\0" in (name := text(value)) or not 0 < len(name) <= 4096:
        raise ValueError("be a path within the skill, such as references/api.md")
    return name


KEYS = {
    "name": Key("The skill's name, or its folder's", "string", text),
    "args": Key("Arguments: one string as typed, or a list of words", "string", _arguments),
    "file": Key("Give this bundled file instead of the instructions", "string", _file),
    "by_user": Key("The user ran it as a slash command, so allow what `/v1/dispatch` allows", "boolean", boolean),
}


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    name = request.require("name")
    verdict = (request.get("by_user") and user_skill(catalog, name)) or model_skill(catalog, name)
    if file := request.get("file"):
        file = os.path.normpath(file)
        return Reply({"name": verdict.name, "file": file, **_as_json(Bundle(verdict).read(file))})
    return Reply(activate(catalog, verdict, request.get("args", "")))


def _as_json(content: bytes) -> dict[str, Any]:
    try:
        return {"size": len(content), "encoding": "utf-8", "content": content.decode()}
    except UnicodeDecodeError:
        return {"size": len(content), "encoding": "base64", "content": base64.b64encode(content).decode()}
