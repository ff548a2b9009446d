"""
Checks what people typed against a type. A field is read by the function in its `Annotated`, which takes the value and
raises ValueError with the rest of the sentence "`key` must ...". No message shows a value, which may be a secret.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import msgspec
from msgspec import Struct

from openskilld.base.errors import nearest

_NEEDS_COLON = "needs a colon and a space before its value."
_PLAIN_KEY = re.compile(r"[A-Za-z][a-z]{0,15}(?:(?:[_.-][A-Za-z]|[A-Z])[a-z]{1,15}){0,3}(?![\w.-])")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Invalid(Exception):
    def __init__(self, key: str, should: str) -> None:
        super().__init__(f"`{key}` {should}" if key else f"the file {should}")


def about(text: str) -> msgspec.Meta:
    """A field's description in the OpenAPI document."""
    return msgspec.Meta(description=text)


def validated(kind: Any, value: object, key: str = "", absent: tuple[object, ...] = (None,)) -> Any:
    """`value` as plain data that suits `kind`. A Struct gives a dict, without keys whose values count as `absent`."""
    origin, arguments = get_origin(kind), get_args(kind)
    try:
        if origin is Annotated:
            readers: list[Callable[[object], object]] = list(filter(callable, arguments[1:]))
            return readers[0](value) if readers else validated(arguments[0], value, key, absent)
        if origin is tuple:
            items = value if isinstance(value, list) else [value]
            return tuple(validated(arguments[0], item, key, absent) for item in items)
        if origin is dict:
            return {n: validated(arguments[1], item, f"{key}.{n}", absent) for n, item in mapping(value).items()}
        return value if kind is Any else _fields(kind, mapping(value), key, absent)
    except ValueError as error:
        raise Invalid(key, f"must {error}.") from None


def mapping(value: object) -> dict[str, object]:
    if isinstance(value, dict):
        return value
    if value and str(value).strip().lower() not in ("~", "null", "none"):
        raise ValueError("be a mapping of `key: value` lines")
    return {}


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("be text, given once")
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def shown_key(key: str) -> str:
    """A missing colon, space or quote makes a value part of a key, so only a first word that reads as one is shown."""
    return plain[0] if (plain := _PLAIN_KEY.match(key)) else "…"


def _fields(kind: type[Struct], given: dict[str, object], key: str, absent: tuple[object, ...]) -> dict[str, object]:
    (types, required), checked, prefix = _shape(kind), {}, f"{key}." if key else ""
    for name, item in given.items():
        if name not in types:
            shown = shown_key(name)
            hint = nearest(shown, types) or f" Known keys: {', '.join(types)}."
            runs_on = name != shown and shown in types
            raise Invalid(prefix + shown, _NEEDS_COLON if runs_on else f"is not a known key.{hint}")
        if item not in absent or (item == "" and "never blank" in get_args(types[name])):
            checked[name] = validated(types[name], item, prefix + name, absent)
    for name in required:
        if name not in checked:
            raise Invalid(prefix + name, "is required.")
    return checked


@cache
def _shape(kind: type[Struct]) -> tuple[dict[str, object], list[str]]:
    fields = msgspec.structs.fields(kind)
    return {each.name: each.type for each in fields}, [each.name for each in fields if each.required]
