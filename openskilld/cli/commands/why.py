import argparse
import shlex
import sys

from openskilld.cli.output import BOLD, STYLES, print_fields, safe, short_paths, styled, wrapped
from openskilld.cli.reading import block_arguments, reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.why import Explanation
    from openskilld.features.install.explain import StepReport
    from openskilld.features.libraries.status import LibraryRow

_APPEARANCES = {
    "full": "with its whole description",
    "shortened": "with a shortened description",
    "named": "by name only",
    "omitted": "no: left out to fit the budget",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--verbose", "-v", action="store_true", help="also show the folders that were searched")
    block_arguments(parser)
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keys = {"name": args.name, "budget": args.budget, "format": args.format}
    return report(args, "/v1/why", lambda skill: _show(skill, args.verbose), **keys)


def _step(step: StepReport) -> str:
    retry = f"; next try at {step['retry_at']}" if step["retry_at"] else ""
    return f"{step['recipe']}: {step['state'].replace('_', ' ')}" + (
        f" ({step['reason']}{retry})" if step["reason"] else ""
    )


def _answer(skill: Explanation) -> str:
    if skill["state"] != "ready":
        return f"{skill['reason'].removesuffix('.')}."
    if skill["libraries"] and skill["libraries"]["state"] == "missing":
        return "the model may use it, but its scripts lack libraries."
    if skill["manual_only"]:
        return f"it is manual only, so the model is not told of it. Run it as /{skill['name'].replace(' ', '-')}."
    if skill["appears"] in ("omitted", None):
        return "search finds it, but it is left out of the block to fit the budget. Pinned skills come first."
    return f"the model sees it {_APPEARANCES[skill['appears'] or '']}{', pinned first' * skill['pinned']}."


def _show(skill: Explanation, verbose: bool) -> None:
    """A pipe gets as fields what the first line has already told a reader."""
    name, state, install = skill["name"], skill["state"], skill["install"]
    lead = f"{safe(name)} is {state}:"
    answer = wrapped(f"{lead} {short_paths(safe(_answer(skill)))}", 0, 1 if sys.stdout.isatty() else None)
    print("\n".join(answer).replace(lead, f"{styled(safe(name), BOLD)} is {styled(state, STYLES[state])}:", 1) + "\n")
    in_block = _APPEARANCES.get(skill["appears"] or "", "no: manual only" if skill["manual_only"] else "no")
    searched = [f"{r['path']} ({r['source']}{'' if r['exists'] else ', absent'})" for r in skill["searched"]]
    repeated = not sys.stdout.isatty()
    shadows = [
        f"{other['path'].removesuffix('' if repeated else '/SKILL.md')} ({other['source']})"
        for other in skill["shadows"]
    ]
    print_fields(
        [
            ("Skill", name * repeated),
            ("State", state * repeated),
            ("Reason", skill["reason"] * repeated),
            ("Fix", skill["fix"]),
            ("Install", [_step(step) for step in install["steps"]]),
            ("Log", [line for step in install["steps"] for line in (*step["log"], step["log_file"] or "")]),
            ("Cannot run", [f"{each['recipe']}: {each['reason']}" for each in install["unusable"]]),
            ("Held for", [f"line {each['line']}: {each['excerpt']}" for each in skill["held"]]),
            ("About", skill["description"]),
            ("In block", (in_block + " (pinned)" * bool(skill["pinned"] and skill["appears"])) * repeated),
            ("Cost", f"{skill['cost']:,} characters" * bool(skill["cost"])),
            ("Used", _uses(skill)),
            ("File", skill["path"]),
            ("Source", skill["source"] + ("" if skill["trusted"] else " (untrusted)")),
            ("Origin", skill["origin"]),
            ("Libraries", _libraries(skill["libraries"]) if skill["libraries"] else ""),
            ("Installed", [f"{each['recipe']} {each['version']}, at {each['at']}" for each in install["installed"]]),
            ("Private tools", skill["exec"]["path"]),
            ("Variables", ", ".join(skill["exec"]["variables"])),
            ("Shadows", [*shadows, _other_way(skill) * (not repeated)]),
            ("Invalid", [other["reason"] for other in skill["invalid_namesakes"]]),
            ("Audit", skill["summary"]),
            ("Warnings", skill["warnings"]),
            ("No built-in gate", ", ".join(f"requires.{key}" for key in skill["unchecked"])),
            ("PATH", ":".join(skill["path_searched"]) * (repeated or verbose)),
            ("Searched", searched * verbose),
        ]
    )


def _uses(skill: Explanation) -> str:
    if not skill["uses"]:
        return "not yet" * (skill["state"] == "ready")
    times = "once" if skill["uses"] == 1 else f"{skill['uses']:,} times"
    return f"{times}, last on {(skill['last_used'] or '')[:10]}"


def _libraries(libraries: LibraryRow) -> list[str]:
    there = [name for name in libraries["needs"] if name not in libraries["missing"]]
    lists = {
        "missing": libraries["missing"],
        "given by `exec`" if libraries["state"] == "installed" else "present": there,
        "imports that no known package gives": libraries["unknown"],
        "optional": libraries["optional"],
    }
    return [*(f"{label}: {', '.join(names)}" for label, names in lists.items() if names), *libraries["notes"]]


def _other_way(skill: Explanation) -> str:
    paths = [shlex.quote(other["path"].removesuffix("/SKILL.md")) for other in skill["shadows"]]
    return f"To use that instead, run `openskilld prefer {'PATH' if paths[1:] else paths[0]}`." if paths else ""
