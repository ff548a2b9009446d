"""What `exec` adds to a command's environment for one skill. Asking counts as a use, and as a need for installs."""

import os
import shlex
from typing import TYPE_CHECKING, Annotated, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, SkillName
from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.base.validation import about
from openskilld.engine.caller import boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.libraries.running import search_paths, unknown_fixes
from openskilld.features.libraries.status import library_statuses
from openskilld.features.usage.counts import count_use
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.locations import Location, locate
from openskilld.settings.secret_values import written_values
from openskilld.settings.secrets import secrets_record

if TYPE_CHECKING:
    from openskilld.features.install.step import Step


class ExecRequest(Request, frozen=True, kw_only=True):
    name: SkillName
    again: Annotated[bool, boolean, about("The same run asks again after an install, so count nothing")] = False


class ExecSetup(TypedDict):
    """The variables' values never travel: `exec` reads them itself."""

    name: str
    front: dict[str, list[str]]  # goes before what PATH, NODE_PATH or NODE_OPTIONS holds
    tools: list[str]  # folders for the end of PATH
    locks: list[str]  # a shared `flock` on each keeps those folders through an upgrade
    variables: list[str]
    config_keys: list[str]
    secrets_file: str
    written: dict[str, Location | None]  # where in the config each value stands
    pending: bool  # something that it lacks may be installed unasked
    underway: bool  # the daemon has that in hand, and it has not failed
    notices: list[str]  # what it lacks, and the command that brings it


class ExecReply(Reply[ExecSetup]):
    """With what it was made from: the catalog, and what was read besides."""

    def __init__(self, setup: ExecSetup, catalog: Catalog, disk: Disk) -> None:
        super().__init__(setup)
        self.catalog, self.disk = catalog, disk


def answer(app: App, catalog: Catalog, request: ExecRequest) -> Reply[ExecSetup]:
    verdict = _runnable(catalog.find(request.name))
    statuses = library_statuses(catalog, verdict, disk := Disk())
    lacks = verdict.lacks_binary or any(status.recipe and not status.prefix for status in statuses)
    steps, notices = _installs(catalog, verdict) if lacks else ([], [])
    pending = any(step.allowed for step in steps)
    notices += [f"A script may lack a library: {fix}." for fix in unknown_fixes(verdict, statuses)]
    notices += _unset_variables(catalog, verdict)
    if not request.again:
        count_use(catalog, verdict.name)
        app.demand.signal(catalog, [verdict] if pending else [])
    front, tools = search_paths(statuses), list(map(os.path.realpath, verdict.tools))
    values = written_values(verdict.own) if verdict.variables else {}
    setup: ExecSetup = {
        "name": verdict.name,
        "front": front,
        "tools": tools,
        "locks": _locks(app.places, [*front["PATH"], *tools]),
        "variables": list(verdict.variables),
        "config_keys": list(verdict.config_keys),
        "secrets_file": secrets_record(app.places).path,
        "written": locate(values, [app.places.site_config_file, app.places.config_file]),
        "pending": pending,
        "underway": app.daemon_status is not None and any(step.state == "automatic" for step in steps),
        "notices": notices,
    }
    return ExecReply(setup, catalog, disk)


def _runnable(verdict: Verdict) -> Verdict:
    """A skill that only lacks something still runs, since the command may not need that."""
    if verdict.held or verdict.state not in ("ready", "blocked"):
        why = f"openskilld why {shlex.quote(verdict.name)}"
        message = f"Nothing was run, because skill {verdict.name!r} is {verdict.state}: {verdict.reason}. See `{why}`."
        raise OpenskilldError(verdict.state, message, 403)
    return verdict


def _locks(places: Places, folders: list[str]) -> list[str]:
    if not folders:
        return []
    from openskilld.features.install.store import running_lock

    return [running_lock(places, folder) for folder in folders]


def _installs(catalog: Catalog, verdict: Verdict) -> tuple[list[Step], list[str]]:
    from openskilld.features.install.explain import install_command, next_move
    from openskilld.features.install.plan import need_of

    try:
        need = need_of(catalog, verdict)
    except OpenskilldError as error:
        return [], [error.message]
    steps = [step for step in need.steps if step.recipe.library or verdict.lacks_binary]
    notices = [] if steps else [f"{recipe} cannot be installed: {cause}." for recipe, cause in need.unusable.items()]
    for step in steps:
        move = f"run `{install_command([verdict.name])}`" if step.allowed else next_move(step)
        cause = f", because {step.reason}" if step.reason else ""
        notices.append(f"{step.recipe} is not installed{cause}. To install it, {move}.")
    return steps, notices


def _unset_variables(catalog: Catalog, verdict: Verdict) -> list[str]:
    """Or the command would run with them empty, and nobody would know why."""
    name, own = shlex.quote(verdict.name), catalog.settings.config.skills.get(verdict.name)
    unset = [variable for lack in verdict.lacks if lack.kind == "env" for variable in lack.names]
    if not verdict.root.trusted and (unset or (own and (own.env or own.api_key))):
        mine = f", or see `openskilld why {name}` for a namesake of your own" if verdict.displaced else ""
        fix = f"Run `{verdict.root.trust_command()}` if you trust it{mine}."
        return [f"{verdict.name} is from an untrusted workspace, so it gets no configured variables. {fix}"]
    return [f"{each} is not set. Run `openskilld secret set {name} {shlex.quote(each)}`." for each in unset]
