"""The shapes of replies, as JSON Schema. A reply may hold further keys."""

from typing import Any

from openskilld.library.root import SOURCES
from openskilld.pipeline.verdict import STATES

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
_OPTIONAL_TEXT: Schema = {"type": ["string", "null"]}
_INTEGER: Schema = {"type": "integer"}
_FLAG: Schema = {"type": "boolean"}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _object(optional: Schema | None = None, /, **required: Schema) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


_TEXTS = _list(TEXT)
_STATE: Schema = {"enum": list(STATES)}
_SOURCE: Schema = {"enum": list(SOURCES)}
_MISSING = _object(bins=_TEXTS, any_bins=_TEXTS, env=_TEXTS, config=_TEXTS, os=_TEXTS)
_MESSAGES = _list(_object(role=TEXT, content=TEXT))
_NAMED = {"name": TEXT, "description": TEXT, "path": TEXT}
_ROW = _NAMED | {"source": _SOURCE, "state": _STATE, "reason": TEXT, "missing": _MISSING, "warnings": _TEXTS}
_OF_A_DAEMON = {
    "pid": _INTEGER,
    "socket": TEXT,
    "service": _FLAG,
    "uptime": _INTEGER,
    "watching": _object(
        state={"enum": ["ok", "degraded"]},
        roots=_INTEGER,
        overflows=_INTEGER,
        unwatched=_list(_object(path=TEXT, cause=TEXT)),
    ),
    "connections": _object(open=_INTEGER, streams=_INTEGER, dropped=_INTEGER),
    "requests": _object(total=_INTEGER, failed=_INTEGER),
    "reloads": _INTEGER,
}

ERROR = _object(error=_object(code=TEXT, message=TEXT))

# By the route's module.
REPLIES: dict[str, Schema] = {
    "prompt": _object(
        text=TEXT,
        revision=TEXT,
        budget=_INTEGER,
        full=_TEXTS,
        shortened=_TEXTS,
        named=_TEXTS,
        omitted=_TEXTS,
        notices=_TEXTS,
    ),
    "skills": _object(skills=_list(_object(**_ROW)), revision=TEXT, notices=_TEXTS),
    "skill": {
        "oneOf": [
            _object(**_NAMED, base_dir=TEXT, body=TEXT, files=_TEXTS, text=TEXT, messages=_MESSAGES),
            _object(name=TEXT, file=TEXT, size=_INTEGER, encoding={"enum": ["utf-8", "base64"]}, content=TEXT),
        ]
    },
    "why": _object(**_ROW, fix=TEXT, searched=_list(_object(path=TEXT, source=_SOURCE, exists=_FLAG))),
    "search": _object(results=_list(_object(**_NAMED, state=_STATE, score={"type": "number"})), revision=TEXT),
    "commands": _object(commands=_list(_object(name=TEXT, description=TEXT, argument_hint=TEXT)), revision=TEXT),
    "dispatch": _object(
        {"name": TEXT, "text": TEXT, "tool_call": _object(name=TEXT, input={"type": "object"})},
        kind={"enum": ["skill", "tool", "text"]},
        messages=_MESSAGES,
        notices=_TEXTS,
    ),
    "events": _object(revision=TEXT, added=_TEXTS, changed=_TEXTS, removed=_TEXTS),
    "status": _object(
        _OF_A_DAEMON,
        running=_FLAG,
        version=TEXT,
        revision=TEXT,
        skills=_object(**dict.fromkeys(STATES, _INTEGER)),
        config=_object(path=TEXT, error=_OPTIONAL_TEXT),
        data=TEXT,
        workspaces=_INTEGER,
        notices=_TEXTS,
    ),
}
