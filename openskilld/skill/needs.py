"""Collects a skill's gates from every place that authors put them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from openskilld.skill.frontmatter import read_fields
from openskilld.skill.inline import read_inline
from openskilld.skill.model import NO_NEEDS, Needs, ParseWarning, Value
from openskilld.skill.values import flag, is_nothing, prose, words

VENDORS = ("openclaw", "clawdbot", "moltbot", "clawdis")

_OS_NAMES = {
    **dict.fromkeys(("darwin", "macos", "mac", "osx", "macosx"), "darwin"),
    **dict.fromkeys(("win32", "windows", "win", "win64"), "win32"),
    "linux": "linux",
}
_ANY_OS = frozenset(("all", "any", "*", "cross-platform"))
_UNIX_LIKE = re.compile("unix|posix|wsl|ubuntu|debian|linux.")
_GATE_KEYS = {
    **dict.fromkeys(("bins", "bin", "binaries"), "bins"),
    **dict.fromkeys(("env", "envs", "envvars"), "env"),
    "anybins": "any_bins",
    "config": "config",
    "os": "os",
}
_TOP_KEYS = frozenset(
    ("metadata", "requires", "bins", "os", "platforms", "install", *VENDORS, *(f"metadata.{v}" for v in VENDORS))
)
_LOOKS_LIKE_A_GATE = re.compile(r"""\b(?:requires|bins|anyBins|env|os)["'”]?\s*[:=]""")
_HAS_NO_KEYS = re.compile(r"[^:{}]*")


class _UnreadableGate(Exception):
    pass


def normal_os(name: str) -> str:
    return _OS_NAMES.get(name.lower(), name.lower())


def read_needs(fields: Mapping[str, Value], warnings: list[ParseWarning]) -> Needs:
    """Where several blocks declare one kind of gate, the first wins: `openclaw`, other vendors, then the rest."""
    if _TOP_KEYS.isdisjoint(fields):
        return NO_NEEDS
    found: dict[str, Any] = {}
    other: dict[str, Value] = {}
    try:
        for where, block, is_vendor in _blocks(fields):
            for kind, value in _declared(where, block, is_vendor, other, warnings):
                if value and found.setdefault(kind, value) != value and kind in _GATE_KEYS.values():
                    message = f"`{kind}` under `{where}` differs from an earlier block, which is used"
                    warnings.append(ParseWarning(message, key=kind))
    except _UnreadableGate as error:
        found["unreadable"] = prose(str(error))
    return Needs(**found, other=other) if found or other else NO_NEEDS


def _blocks(fields: Mapping[str, Value]) -> Iterator[tuple[str, Mapping[str, Value], bool]]:
    metadata = _mapping("metadata", fields.get("metadata", ""))
    for vendor in VENDORS:
        where = f"metadata.{vendor}"
        for holder, key in ((metadata, vendor), (fields, where), (fields, vendor)):
            if key in holder:
                yield where, _mapping(where, holder[key]), True
    for key, block in metadata.items():
        if isinstance(block, dict) and key not in (*VENDORS, "requires", "install"):
            yield f"metadata.{key}", block, key.lower() in VENDORS
    yield "metadata", metadata, False
    yield "the top level", fields, False


def _mapping(where: str, value: Value) -> Mapping[str, Value]:
    """`value` as a mapping, even if it was written as a JSON string or a list of mappings."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return {key: entry for item in value if isinstance(item, dict) for key, entry in item.items()}
    text = value.strip() if isinstance(value, str) else prose(value)
    if text.startswith("{") and isinstance(inline := read_inline(text, 0), dict):
        return inline
    if not _LOOKS_LIKE_A_GATE.search(text):
        return {}
    problems: list[ParseWarning] = []
    nested = read_fields(text, 1, problems)
    if problems:
        raise _UnreadableGate(f"`{where}` seems to hold a gate but is not valid YAML or JSON")
    return nested


def _declared(
    where: str, block: Mapping[str, Value], is_vendor: bool, other: dict[str, Value], warnings: list[ParseWarning]
) -> Iterator[tuple[str, object]]:
    if "os" in block:
        systems = _systems(where, block["os"]) if is_vendor or not isinstance(block["os"], dict) else ()
        # Outside a vendor's block `os` can be a remark, such as "tested on Ubuntu".
        if is_vendor or not set(systems).isdisjoint(_OS_NAMES.values()):
            yield "os", systems
    if where == "the top level" and "platforms" in block:
        # Others list agents, sites or devices here, so only the operating systems count.
        systems = tuple(dict.fromkeys(map(normal_os, words(prose(block["platforms"])))))
        if _ANY_OS.isdisjoint(systems) and not any(map(_UNIX_LIKE.match, systems)):
            yield "os", tuple(system for system in systems if system in _OS_NAMES)
    if "requires" in block:
        for key, value in _requirements(where, block, is_vendor, warnings).items():
            kind = _GATE_KEYS.get(key.lower().replace("_", "").replace("-", ""))
            if kind == "os":
                yield kind, _systems(where, value)
            elif kind:
                yield kind, _names(f"requires.{key}", value)
            elif not is_nothing(value):
                other.setdefault(prose(key), value)
    if "bins" in block and (is_vendor or where == "the top level"):
        yield "bins", _names(f"{where}.bins", block["bins"])
    if recipes := block.get("install"):
        yield "recipes", tuple(recipes) if isinstance(recipes, list) else (recipes,)
    if where != "the top level":
        yield "always", flag(block.get("always"))
    for kind, key in (("skill_key", "skillKey"), ("primary_env", "primaryEnv")):
        if isinstance(value := block.get(key) or block.get(key.lower(), ""), str):
            yield kind, prose(value)


def _requirements(
    where: str, block: Mapping[str, Value], is_vendor: bool, warnings: list[ParseWarning]
) -> Mapping[str, Value]:
    requires = block["requires"]
    if is_nothing(requires):
        # One level of indentation short leaves the gates beside `requires`.
        return {key: block[key] for key in ("bins", "anyBins", "env") if key in block}
    mapping = _mapping("requires", requires)
    if not mapping and is_vendor:
        raise _UnreadableGate(f"`{where}.requires` must be a mapping such as {{bins: [gh]}}")
    if not mapping:
        message = f"`requires` under {where} names no bins, anyBins, env, config or os, so it is no gate"
        warnings.append(ParseWarning(message, key="requires"))
    return mapping


def _systems(where: str, value: Value) -> tuple[str, ...]:
    systems = tuple(dict.fromkeys(map(normal_os, _names(f"{where}.os", value))))
    return systems if _ANY_OS.isdisjoint(systems) else ()


def _names(where: str, value: Value) -> tuple[str, ...]:
    if isinstance(value, str):
        if not _HAS_NO_KEYS.fullmatch(value):
            raise _UnreadableGate(f"`{where}` must be a list of names")
        return tuple(dict.fromkeys(words(value)))
    if isinstance(value, list):
        return tuple(dict.fromkeys(name for item in value for name in _item_names(where, item)))
    if "name" in value:
        return () if _is_optional(value) else _names(where, value["name"])
    if value.keys() <= {"required", "optional"}:
        return _names(where, value.get("required", ""))
    return tuple(name for key, about in value.items() if not _is_optional(about) for name in words(key))


def _item_names(where: str, item: Value) -> tuple[str, ...]:
    if isinstance(item, str):
        name, _, remark = item.partition("(")
        return () if "optional" in remark.lower() else _names(where, name)
    return _names(where, item)


def _is_optional(about: Value) -> bool:
    if isinstance(about, dict):
        return flag(about.get("optional")) is True or flag(about.get("required")) is False
    return isinstance(about, str) and about.lower().lstrip("(").startswith("optional")
