"""TOML, with the same three operations as `jsonc`. Hooks only read, so they never import the slower tomlkit."""

import tomllib
from typing import Any

from openskilld.features.agents.editing.jsonc import KeyPath


def load(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, path: KeyPath, value: object) -> str:
    document, parent = _open(text, path)
    parent[path[-1]] = value
    return str(document.as_string())


def drop(text: str, path: KeyPath) -> str:
    document, parent = _open(text, path)
    del parent[path[-1]]
    return str(document.as_string())


def _open(text: str, path: KeyPath) -> tuple[Any, Any]:
    import tomlkit

    parent: Any
    document = parent = tomlkit.parse(text)
    for key in path[:-1]:
        parent = parent[key]
    return document, parent
