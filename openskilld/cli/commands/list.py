from __future__ import annotations

import argparse
from collections import Counter

from openskilld.cli.output import notify, print_table
from openskilld.cli.reading import block_arguments, reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.skills import SkillList
    from openskilld.api.rows import SkillRow


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cost", action="store_true", help="show the characters that each skill takes, most first")
    block_arguments(parser)
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "/v1/skills", _show_costs if args.cost else _show, budget=args.budget, format=args.format)


def _show(reply: SkillList) -> None:
    skills = reply["skills"]
    rows = [(s["name"], s["state"], s["source"], _appearance(s), s["reason"] or _remark(s)) for s in skills]
    print_table(("name", "state", "source", "in block", "details"), rows)
    states = ", ".join(f"{count:,} {state}" for state, count in Counter(s["state"] for s in skills).most_common())
    notify(f"{states or 'No skills found'}. `openskilld why NAME` tells more.")


def _show_costs(reply: SkillList) -> None:
    skills = sorted((skill for skill in reply["skills"] if skill["appears"]), key=lambda skill: -skill["cost"])
    budget, used = reply["budget"], reply["used"]
    rows = [
        (s["name"], str(s["cost"]), f"{s['cost'] / (budget or 1):.1%}", _appearance(s), s["source"]) for s in skills
    ]
    print_table(("name", "characters", "of budget", "in block", "source"), rows)
    frame = used - sum(skill["cost"] for skill in skills)
    notify(f"The block takes {used:,} of {budget:,} characters; {frame:,} are instructions and grouping.")


def _appearance(skill: SkillRow) -> str:
    return str(skill["appears"] or ("manual" if skill["manual_only"] and skill["state"] == "ready" else "-"))


def _remark(skill: SkillRow) -> str:
    return f"warning: {skill['warnings'][0]}" if skill["warnings"] else str(skill["description"])
