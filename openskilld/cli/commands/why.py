from __future__ import annotations

import argparse

from openskilld.cli.output import print_fields
from openskilld.cli.reading import block_arguments, reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.why import Explanation
    from openskilld.features.install.explain import StepReport

_APPEARANCES = {
    "full": "with its whole description",
    "shortened": "with a shortened description",
    "named": "by name only",
    "omitted": "no: left out to fit the budget",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    block_arguments(parser)
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "/v1/why", _show, name=args.name, budget=args.budget, format=args.format)


def _step(step: StepReport) -> str:
    retry = f"; next try at {step['retry_at']}" if step["retry_at"] else ""
    return f"{step['recipe']}: {step['state'].replace('_', ' ')}" + (
        f" ({step['reason']}{retry})" if step["reason"] else ""
    )


def _show(skill: Explanation) -> None:
    in_block = _APPEARANCES.get(skill["appears"] or "", "no: manual only" if skill["manual_only"] else "no")
    searched = [f"{r['path']} ({r['source']}{'' if r['exists'] else ', absent'})" for r in skill["searched"]]
    install = skill["install"]
    print_fields(
        [
            ("Skill", skill["name"]),
            ("State", skill["state"]),
            ("Reason", skill["reason"]),
            ("Fix", skill["fix"]),
            ("Install", [_step(step) for step in install["steps"]]),
            ("Log", [line for step in install["steps"] for line in (*step["log"], step["log_file"] or "")]),
            ("Cannot run", [f"{each['recipe']}: {each['reason']}" for each in install["unusable"]]),
            ("Installed", [f"{each['recipe']} {each['version']}, at {each['at']}" for each in install["installed"]]),
            ("Private tools", skill["exec"]["path"]),
            ("Variables", ", ".join(skill["exec"]["variables"])),
            ("In block", in_block + (" (pinned)" if skill["pinned"] and skill["appears"] else "")),
            ("File", skill["path"]),
            ("Source", skill["source"] + ("" if skill["trusted"] else " (untrusted)")),
            ("About", skill["description"]),
            ("Shadows", [f"{other['path']} ({other['source']})" for other in skill["shadows"]]),
            ("Invalid", [other["reason"] for other in skill["invalid_namesakes"]]),
            ("Warnings", skill["warnings"]),
            ("No built-in gate", ", ".join(f"requires.{key}" for key in skill["unchecked"])),
            ("PATH", ":".join(skill["path_searched"])),
            ("Searched", searched),
        ]
    )
