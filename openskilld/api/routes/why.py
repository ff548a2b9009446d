"""One skill's story: where it came from, what it shadows, what it lacks, where we looked and the fix."""

from typing import Any

from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, text
from openskilld.api.rows import appearances, skill_row
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.errors import OpenskilldError, nearest
from openskilld.pipeline.judge import config_key, configured_variables
from openskilld.pipeline.verdict import Verdict

KEYS = {"name": Key("The skill's name, or its folder's", "string", text)}


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    verdict = catalog.lookup(name := request.require("name"))
    if verdict is None:
        raise _not_found(catalog, name)
    row = skill_row(verdict, appearances(catalog, request))
    namesakes = [
        {"path": other.file.path, "source": other.root.source, "state": other.state, "reason": other.reason}
        for other in catalog.others
        if other.name == verdict.name and other is not verdict
    ]
    install = _install(catalog, verdict)
    fixes = [install["fix"], *(lack.fix for lack in verdict.lacks if not lack.is_binary)] if install["fix"] else []
    return Reply(
        row
        | {
            "shadows": [other for other in namesakes if other["state"] == "shadowed"],
            "invalid_namesakes": [other for other in namesakes if other["state"] == "invalid"],
            "unchecked": sorted(verdict.skill.needs.other) if verdict.file.skill else [],
            "searched": _searched(catalog),
            "path_searched": list(catalog.machine.path) if verdict.lacks_binary else [],
            "fix": "; ".join(filter(None, fixes)) or verdict.fix or _fix(verdict, row["appears"]),
            "install": install,
            "exec": _exec(catalog, verdict),
        }
    )


def _install(catalog: Catalog, verdict: Verdict) -> dict[str, Any]:
    story = {"steps": [], "unusable": [], "installed": [], "fix": ""}
    if verdict.has_recipes or verdict.lacks_binary:
        from openskilld.install.story import install_story

        return story | install_story(catalog, verdict)
    return story


def _exec(catalog: Catalog, verdict: Verdict) -> dict[str, Any]:
    """What `exec` adds. It reads the variables' values from the config itself, so they never travel."""
    if not verdict.through_exec:
        return {"path": [], "variables": [], "config_key": None}
    whose = (catalog.settings.config, verdict.name, verdict.skill, verdict.root)
    variables = list(configured_variables(*whose))
    return {"path": list(verdict.tools), "variables": variables, "config_key": config_key(*whose)}


def _searched(catalog: Catalog) -> list[dict[str, Any]]:
    roots = catalog.roots
    return [{"path": r.path, "source": r.source, "exists": r in roots.present} for r in reversed(roots.searched)]


def _fix(verdict: Verdict, appears: str | None) -> str:
    if verdict.state == "invalid":
        return "mend what the reason names; the skill loads as soon as it is saved"
    if verdict.state == "ready" and verdict.skill.manual_only:
        return f"run it as /{verdict.name}, or remove `disable-model-invocation` to offer it to the model"
    if appears in ("shortened", "named", "omitted"):
        return f"to list it in full, set `skills.{verdict.name}.pin` to true in the config, or raise `budget`"
    return ""


def _not_found(catalog: Catalog, name: str) -> OpenskilldError:
    folders = [root.path for root in reversed(catalog.roots.searched) if not root.commands]
    message = (
        f"There is no skill named {name!r}.{nearest(name, catalog.winners)} "
        f"A skill is a folder with a SKILL.md in one of: {', '.join(folders)}."
    )
    return OpenskilldError("unknown_skill", " ".join([message, *catalog.warnings]), 404)
