"""One skill: where it came from, what it shadows, what it lacks, where we looked and the fix."""

from typing import TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, SkillName
from openskilld.api.rows import SkillRow, appearances, skill_row
from openskilld.base.errors import OpenskilldError, nearest
from openskilld.engine.catalog import Catalog
from openskilld.features.audit.summary import summary_of
from openskilld.features.git.origin import origins
from openskilld.features.install.explain import InstallReport, explain_install
from openskilld.features.libraries.running import library_fix
from openskilld.features.libraries.status import library_statuses
from openskilld.features.usage.counts import usage
from openskilld.pipeline.verdict import State, Verdict


class WhyRequest(Request, frozen=True, kw_only=True):
    name: SkillName


class Namesake(TypedDict):
    path: str
    source: str
    state: State
    reason: str


class SearchedRoot(TypedDict):
    path: str
    source: str
    exists: bool


class ExecAdditions(TypedDict):
    """What `exec` adds. It reads the variables' values from the config itself, so they never travel."""

    path: list[str]
    variables: list[str]
    config_key: str | None  # the entry under `skills` that has the last word


class Explanation(SkillRow):
    shadows: list[Namesake]
    invalid_namesakes: list[Namesake]
    unchecked: list[str]
    searched: list[SearchedRoot]
    path_searched: list[str]
    fix: str
    install: InstallReport
    exec: ExecAdditions
    summary: str  # of what `audit` would show


def answer(app: App, catalog: Catalog, request: WhyRequest) -> Reply[Explanation]:
    if (verdict := catalog.lookup(request.name)) is None:
        raise _not_found(catalog, request.name)
    appears = appearances(catalog, catalog.budget(request.budget), catalog.format(request.format))
    libraries = library_statuses(catalog, verdict)
    row = skill_row(verdict, appears, origins(catalog), usage(catalog), libraries)
    namesakes: list[Namesake] = [
        {"path": other.file.path, "source": other.root.source, "state": other.state, "reason": other.reason}
        for other in catalog.others
        if other.name == verdict.name and other is not verdict
    ]
    install, roots = explain_install(catalog, verdict), catalog.roots
    fixes = [install["fix"], *(lack.fix for lack in verdict.lacks if not lack.is_binary)] if install["fix"] else []
    if verdict.held:  # nothing else is worth mending before it has been read
        fixes = [lack.fix for lack in verdict.lacks if lack.kind == "held"]
    explanation: Explanation = {
        **row,
        "shadows": [other for other in namesakes if other["state"] == "shadowed"],
        "invalid_namesakes": [other for other in namesakes if other["state"] == "invalid"],
        "unchecked": sorted(verdict.skill.needs.other) if verdict.file.skill else [],
        "searched": [{"path": r.path, "source": r.source, "exists": r in roots.present} for r in roots.searched[::-1]],
        "path_searched": list(catalog.machine.path) if verdict.lacks_binary else [],
        "fix": "; ".join(filter(None, fixes))
        or verdict.fix
        or library_fix(catalog, verdict, libraries)
        or _fix(verdict),
        "install": install,
        "exec": _exec(verdict),
        "summary": summary_of(catalog, verdict),
    }
    return Reply(explanation)


def _exec(verdict: Verdict) -> ExecAdditions:
    key = verdict.config_keys[-1] if verdict.variables else None
    return {"path": list(verdict.tools), "variables": list(verdict.variables), "config_key": key}


def _fix(verdict: Verdict) -> str:
    if verdict.state == "invalid":
        return "mend what the reason names; the skill loads as soon as it is saved"
    return ""


def _not_found(catalog: Catalog, name: str) -> OpenskilldError:
    from openskilld.features.curate.nearby import found_below

    if below := [
        f"{path} is read only with `{options}`, or from there." for path, options in found_below(catalog, name)
    ]:
        return OpenskilldError("unknown_skill", f"There is no skill named {name!r} here. {' '.join(below)}", 404)
    folders = [root.path for root in reversed(catalog.roots.searched) if not root.commands]
    message = (
        f"There is no skill named {name!r}.{nearest(name, catalog.winners)} "
        f"A skill is a folder with a SKILL.md in one of: {', '.join(folders)}."
    )
    return OpenskilldError("unknown_skill", " ".join([message, *catalog.warnings]), 404)
