"""The Python client."""

from __future__ import annotations  # or `inspect.signature` would trip over what only the type checker imports

import binascii
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack, cast

from openskilld.base.errors import bad_request
from openskilld.client.session import Session, own_environment

if TYPE_CHECKING:  # they are defined beside the engine, which a client of the daemon never loads
    from openskilld.client.replies import Activation, Block, Command, Outcome, SearchResult, SkillRow

Folder = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Request keys that go with every call. `home`, `path` and `env` default to this process's own."""

    profile: str | None
    allow: Sequence[str] | None
    sources: Sequence[Literal["user", "project"]] | None
    add_dirs: Sequence[Folder] | None
    max_age: float
    home: str
    path: str | None
    env: Sequence[str] | None
    with_login: bool


class Client:
    """
    Asks the daemon, or runs the same engine in this process when none can be reached. Threads may share one.
    With `workspace=None` it sees user-level skills only. A refusal raises `OpenskilldError`.
    """

    def __init__(self, workspace: Folder | None = ".", *, socket: Folder | None = None, **options: Unpack[Options]):
        added = options.get("add_dirs") or ()
        self._keys = {
            **options,
            "workspace": None if workspace is None else _absolute(workspace),
            "add_dirs": [_absolute(folder) for folder in ([added] if isinstance(added, str) else added)],
        }
        self._session = Session(_absolute(socket) if socket else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def prompt(self, query: str | None = None, *, budget: int | None = None, format: str | None = None) -> str:
        """The skills block. With the user's message as `query`, the skills that suit it come first."""
        text: str = self.ask("/v1/prompt", query=query, budget=budget, format=format, list_omitted=False)["text"]
        return text

    def block(self, query: str | None = None, *, budget: int | None = None, format: str | None = None) -> Block:
        """The same, with what was cut to fit and the notices for the user."""
        return cast("Block", self.ask("/v1/prompt", query=query, budget=budget, format=format))

    def tools(
        self,
        api: Literal["anthropic", "openai", "openai-responses"] = "anthropic",
        *,
        query: str | None = None,
        budget: int | None = None,
    ) -> list[dict[str, Any]]:
        """The `Skill` tool's definition, or an empty list when there is no skill to offer."""
        definition = self.prompt(query, budget=budget, format=f"{api}-tool")
        return [json.loads(definition)] if definition else []

    def skills(self) -> list[SkillRow]:
        """Every skill file, whatever its state."""
        return cast("list[SkillRow]", self.ask("/v1/skills")["skills"])

    def search(self, query: str, *, limit: int | None = None) -> list[SearchResult]:
        return cast("list[SearchResult]", self.ask("/v1/search", query=query, limit=limit)["results"])

    def show(self, name: str, args: str | Sequence[str] | None = None) -> Activation:
        """Loads a skill for the model. `args` is one string as typed, or a list of words."""
        return cast("Activation", self.ask(_route_of(name), args=args))

    def read_file(self, name: str, file: str, *, by_user: bool = False) -> bytes:
        """A bundled file. Pass `by_user` for a skill that came from `dispatch`."""
        reply = self.ask(_route_of(name), file=file, by_user=by_user)
        content: str = reply["content"]
        return binascii.a2b_base64(content) if reply["encoding"] == "base64" else content.encode()

    def commands(self) -> list[Command]:
        return cast("list[Command]", self.ask("/v1/commands")["commands"])

    def dispatch(self, text: str) -> Outcome:
        """What a line that the user typed becomes. `kind` says which of the three it is."""
        return cast("Outcome", self.ask("/v1/dispatch", text=text))

    def ask(self, route: str, /, **keys: object) -> Any:
        """Any route's JSON."""
        # Through JSON both ways, so that an engine in this process sees and gives just what the daemon would.
        given = json.loads(json.dumps(own_environment() | self._keys | keys, default=list))
        return json.loads(self._session.ask_encoded(route, given))

    def use_variables(self, names: Sequence[str]) -> None:
        """From now on, gates take these variables to be set, in place of this process's own."""
        self._keys = self._keys | {"env": names}

    def close(self) -> None:
        self._session.close()


def _absolute(folder: Folder) -> str:
    return os.path.abspath(os.path.expanduser(folder))


def _route_of(name: str) -> str:
    if not name:
        raise bad_request("The skill's name must not be empty.")
    return f"/v1/skills/{name}"
