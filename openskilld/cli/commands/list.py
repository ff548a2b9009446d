from __future__ import annotations

import argparse
import json
import sys

from openskilld.base.errors import bad_request, nearest
from openskilld.cli.output import notify, page, print_table, wrapped
from openskilld.cli.reading import block_arguments, caller_keys, reading_arguments, report
from openskilld.cli.skill_table import (
    STATES,
    appearance,
    cost_lines,
    details,
    legend,
    source_names,
    state_counts,
    state_lines,
)
from openskilld.client.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.skills import SkillList
    from openskilld.api.rows import SkillRow


_SOURCES = ("extra", "bundled", "managed", "personal", "project", "workspace")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("glob", metavar="GLOB", nargs="?", help="only these names, such as 'pdf*'")
    add("--state", choices=STATES, metavar="S", action="append", help=f"{', '.join(STATES)}; may be repeated")
    add("--source", metavar="S", action="append", help="one of the six sources, or an origin; may be repeated")
    add("--sort", choices=("name", "cost", "used"), help="the last two put most first")
    add("--cost", action="store_true", help="show the characters that each skill takes, most first")
    add("--no-pager", action="store_true", help="print it all, even where it does not fit the terminal")
    block_arguments(parser)
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keys = {"budget": args.budget, "format": args.format}
    if args.json and (args.glob or args.state or args.source or args.sort):
        reply = Session().ask("/v1/skills", caller_keys(args) | keys)
        print(json.dumps({**reply, "skills": _chosen(reply, args)}, ensure_ascii=False))
        return 0
    return report(args, "/v1/skills", lambda reply: (_show_costs if args.cost else _show)(reply, args), **keys)


def _chosen(reply: SkillList, args: argparse.Namespace) -> list[SkillRow]:
    skills = reply["skills"]
    if args.source:
        known = {*_SOURCES, *(name for skill in skills for name in source_names(skill))}
        for unknown in sorted(set(args.source) - known):
            hint = nearest(unknown, known) or f" The sources are {', '.join(_SOURCES)}."
            raise bad_request(f"No skill comes from {unknown!r}.{hint}")
        skills = [skill for skill in skills if not set(args.source).isdisjoint(source_names(skill))]
    if args.glob:
        from openskilld.base.globs import Globs

        wanted = Globs([args.glob], loose=True)
        skills = [skill for skill in skills if skill["name"] in wanted]
    if args.state:
        skills = [skill for skill in skills if skill["state"] in args.state]
    if args.sort == "used":
        return sorted(skills, key=lambda skill: (skill["uses"], skill["last_used"] or ""), reverse=True)
    if args.sort == "cost" or (args.cost and not args.sort):
        return sorted(skills, key=lambda skill: -skill["cost"])
    return skills


def _show(reply: SkillList, args: argparse.Namespace) -> None:
    skills, total = _chosen(reply, args), len(reply["skills"])
    if not skills:
        notify(_nothing(total, args.glob))
    elif sys.stdout.isatty():
        count = f"{len(skills):,}{f' of {total:,}' * (len(skills) < total)} skill{'s' * (total > 1)}"
        _page(state_lines(skills, args.sort == "used"), [legend(skills), f"{count}: {state_counts(skills)}."], args)
    else:
        print_table((), [(s["name"], s["state"], s["source"], appearance(s), details(s)) for s in skills])
        notify(f"{state_counts(skills)}. `openskilld why NAME` tells more.")


def _show_costs(reply: SkillList, args: argparse.Namespace) -> None:
    skills = [skill for skill in _chosen(reply, args) if skill["appears"]]
    budget, used = reply["budget"], reply["used"]
    frame = used - sum(skill["cost"] for skill in reply["skills"])
    total = f"The block takes {used:,} of {budget:,} characters; {frame:,} are instructions and grouping."
    if skills and sys.stdout.isatty():
        _page(cost_lines(skills, budget), [legend(skills), total], args)
    else:
        shares = [f"{skill['cost'] / (budget or 1):.1%}" for skill in skills]
        print_table(
            (),
            [
                (s["name"], str(s["cost"]), share, appearance(s), s["source"])
                for s, share in zip(skills, shares, strict=True)
            ],
        )
        notify(total)


def _page(table: list[str], summary: list[str], args: argparse.Namespace) -> None:
    ending = [line.replace("\xa0", " ") for sentence in summary if sentence for line in wrapped(sentence, 2)]
    page([*table, "", *ending], pager=not args.no_pager)


def _nothing(total: int, glob: str | None) -> str:
    if not total:
        return "No skills found. Get some with `openskilld add OWNER/REPO`, or write one with `openskilld new NAME`."
    hint = f" For names that hold that, give '*{glob}*'." if glob and glob.replace("-", "").isalnum() else ""
    return f"None of the {total:,} skills matches.{hint}"
