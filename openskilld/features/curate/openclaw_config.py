"""Reads, and never writes, what OpenClaw's own config says about skills."""

import functools
import os
import re
import shutil
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.stamps import read_regular

_MAX_BYTES = 2 * 2**20
_MAX_DEPTH = 10  # of `$include`
_MAX_FILES = 100
_Scalar = str | int | float | bool


class SecretRef(Struct):
    source: str
    id: str
    provider: str = "default"


class SecretProvider(Struct):
    path: str = ""
    mode: str = "json"


class OpenClawEntry(Struct, rename="camel"):
    enabled: bool = True
    api_key: str | SecretRef = ""
    env: dict[str, _Scalar] = {}
    config: dict[str, Any] = {}


class _Load(Struct, rename="camel"):
    extra_dirs: list[str] = []


class _Skills(Struct, rename="camel"):
    entries: dict[str, OpenClawEntry] = {}
    load: _Load = msgspec.field(default_factory=_Load)
    allow_bundled: list[str] = []
    limits: dict[str, Any] = {}


class _Limits(Struct, rename="camel"):
    max_skills_prompt_chars: int | None = None


class OpenClawAgent(Struct, rename="camel"):
    id: str = ""
    default: bool = False
    workspace: str = ""
    skills: list[str] | None = None
    skills_limits: _Limits = msgspec.field(default_factory=_Limits)


class _Agents(Struct):
    defaults: OpenClawAgent = msgspec.field(default_factory=OpenClawAgent)
    entries: dict[str, OpenClawAgent] = {}
    earlier: list[OpenClawAgent] = msgspec.field(default_factory=list, name="list")  # as older releases wrote them


class _Secrets(Struct):
    providers: dict[str, SecretProvider] = {}


class OpenClawConfig(Struct):
    skills: _Skills = msgspec.field(default_factory=_Skills)
    agents: _Agents = msgspec.field(default_factory=_Agents)
    secrets: _Secrets = msgspec.field(default_factory=_Secrets)
    env: dict[str, Any] = {}


class OpenClawFiles(Struct):
    """Where one OpenClaw keeps things."""

    home: str
    environment: Mapping[str, str]

    @property
    def state(self) -> str:
        return os.path.abspath(self._expanded(self.environment.get("OPENCLAW_STATE_DIR") or "~/.openclaw"))

    @property
    def config_file(self) -> str:
        return os.path.abspath(
            self._expanded(self.environment.get("OPENCLAW_CONFIG_PATH") or f"{self.state}/openclaw.json")
        )

    @property
    def bundled(self) -> str:
        """The folder of the skills that come with it; empty where it is not installed."""
        command = shutil.which("openclaw", path=self.environment.get("PATH", ""))
        beside = os.path.join(os.path.dirname(os.path.realpath(command)), "skills") if command else ""
        folder = self.environment.get("OPENCLAW_BUNDLED_SKILLS_DIR") or beside
        return os.path.abspath(folder) if os.path.isdir(folder) else ""

    @property
    def is_present(self) -> bool:
        return os.path.exists(self.config_file) or os.path.isdir(f"{self.state}/workspace")

    def dotenv(self) -> Mapping[str, str | None]:
        from dotenv import dotenv_values

        try:
            return dotenv_values(f"{self.state}/.env", interpolate=False, encoding="utf-8-sig")
        except OSError, ValueError:
            return {}

    def folder(self, path: str) -> str:
        path = re.sub(r"\$\{([A-Z_][A-Z0-9_]*)\}", lambda name: self.environment.get(name[1], name[0]), path.strip())
        return os.path.normpath(os.path.join(os.path.dirname(self.config_file), self._expanded(path)))

    def read(self) -> OpenClawConfig:
        """Empty where there is no file. No message shows a value, which may be a key."""
        if not os.path.lexists(self.config_file):
            return OpenClawConfig()
        try:
            return msgspec.convert(_read(self.config_file, 0, []), OpenClawConfig)
        except RecursionError:
            raise _unreadable(self.config_file, "it is nested too deeply") from None
        except msgspec.ValidationError as error:
            raise _unreadable(self.config_file, str(error)) from None

    def _expanded(self, path: str) -> str:
        return self.home + path[1:] if path.split("/")[0] == "~" else path


def _read(path: str, depth: int, seen: list[str]) -> Any:
    import json5

    seen.append(path)
    if depth > _MAX_DEPTH or len(seen) > _MAX_FILES:
        raise _unreadable(path, f"`$include` goes past {_MAX_DEPTH} levels or {_MAX_FILES} files")
    try:
        value = json5.loads(read_regular(os.path.realpath(path), _MAX_BYTES)[0].decode("utf-8-sig").strip() or "{}")
    except (OSError, Unreadable) as error:
        raise _unreadable(path, error.cause if isinstance(error, Unreadable) else str(error.strerror)) from None
    except UnicodeDecodeError:
        raise _unreadable(path, "it is not UTF-8") from None
    except ValueError as error:
        raise _unreadable(path, f"it is not JSON5 ({str(error).replace('<string>:', 'line ')})") from None

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(resolved, value))
        if not isinstance(value, dict):
            return value
        included = value.pop("$include", [])
        files = [
            os.path.join(os.path.dirname(path), str(name))
            for name in (included if isinstance(included, list) else [included])
        ]
        parts = [_read(file, depth + 1, seen) for file in files]
        own = {key: resolved(item) for key, item in value.items() if item is not None}
        return functools.reduce(_merged, [*parts, own] if own or not parts else parts)

    return resolved(value)


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, list) and isinstance(over, list):
        return under + over
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return over


def _unreadable(path: str, cause: str) -> OpenskilldError:
    message = f"Cannot read {path}: {cause}. Mend it, then run `openskilld import openclaw`."
    return OpenskilldError("bad_import", message, 422)
