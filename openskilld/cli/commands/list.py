import argparse
import json
import sys

from openskilld.base.errors import bad_request, nearest
from openskilld.cli.output import notify, page, print_table, safe, short_paths, with_commands, wrapped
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
    add("--agent", metavar="A", help="what this agent really gets, such as claude")
    add("--sort", choices=("name", "cost", "used"), help="the last two put most first")
    add("--cost", action="store_true", help="show the characters that each skill takes, most first")
    add("--no-pager", action="store_true", help="print it all, even where it does not fit the terminal")
    block_arguments(parser)
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keys = {"budget": args.budget, "format": args.format, "agent": args.agent}
    if not args.json:
        return report(args, "/v1/skills", lambda reply: _present(reply, args), **keys)
    if not (_is_filtered(args) or args.sort):
        return report(args, "/v1/skills", print, **keys)
    reply = Session().ask("/v1/skills", caller_keys(args) | keys)
    print(json.dumps({**reply, "skills": _chosen(reply, args)}, ensure_ascii=False))
    return 0


def _is_filtered(args: argparse.Namespace) -> bool:
    return bool(args.glob or args.state or args.source)


def _present(reply: SkillList, args: argparse.Namespace) -> None:
    """Notices come before the counts, which end the list. Whoever filters it is spared those about other skills."""
    lines, summary = (_costs if args.cost else _states)(reply, _chosen(reply, args), args)
    pairs = zip(reply["notices"], reply["notice_details"], strict=True)
    spared = ("installs", "libraries") if sys.stdout.isatty() and (_is_filtered(args) or args.cost) else ()
    notices, reply["notices"] = [notice for notice, about in pairs if about["topic"] not in spared], []
    if lines:
        told = [with_commands(line) for notice in notices for line in wrapped(f"! {short_paths(safe(notice))}", 2)]
        ending = [line.replace("\xa0", " ") for sentence in summary if sentence for line in wrapped(sentence, 2)]
        page([*lines, "", *told, *[""] * bool(told), *ending], pager=not args.no_pager)
    else:
        sys.stdout.flush()
        notify(*notices, *summary)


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


def _states(reply: SkillList, skills: list[SkillRow], args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The lines for a terminal, and a summary. A pipe is given its rows at once."""
    total = len(reply["skills"])
    if not skills:
        return [], [_nothing(total, args.glob)]
    if sys.stdout.isatty():
        count = f"{len(skills):,}{f' of {total:,}' * (len(skills) < total)} skill{'s' * (total > 1)}"
        return state_lines(skills, args.sort == "used"), [legend(skills), f"{count}: {state_counts(skills)}."]
    print_table((), [(s["name"], s["state"], s["source"], appearance(s), details(s)) for s in skills])
    return [], [f"{state_counts(skills)}. `openskilld why NAME` tells more."]


def _costs(reply: SkillList, skills: list[SkillRow], args: argparse.Namespace) -> tuple[list[str], list[str]]:
    skills = [skill for skill in skills if skill["appears"]]
    budget, used = reply["budget"], reply["used"]
    frame = used - sum(skill["cost"] for skill in reply["skills"])
    total = f"The block takes {used:,} of {budget:,} characters; {frame:,} are instructions and grouping."
    if skills and sys.stdout.isatty():
        return cost_lines(skills, budget), [legend(skills), total]
    rows = [(s["name"], str(s["cost"]), f"{s['cost'] / (budget or 1):.1%}", appearance(s), s["source"]) for s in skills]
    print_table((), rows)
    return [], [total]


def _nothing(total: int, glob: str | None) -> str:
    if not total:
        return "No skills found. Get some with `openskilld add OWNER/REPO`, or write one with `openskilld new NAME`."
    hint = f" Try '*{glob}*'." if glob and glob.replace("-", "").isalnum() else ""
    return f"None of the {total:,} skills matches.{hint}"
