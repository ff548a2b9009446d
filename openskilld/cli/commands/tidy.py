import argparse
import json
import sys
from itertools import groupby

from msgspec import to_builtins

from openskilld.api.app import App
from openskilld.api.request import Request, read_request
from openskilld.base.text import counted
from openskilld.cli.output import BOLD, CYAN, notify, page, print_table, safe, styled, wrapped
from openskilld.cli.reading import caller_keys, reading_arguments
from openskilld.features.curate.tidy import UNUSED_DAYS, Advice, TidyReport, tidy

_HEADINGS = {
    "copy": "Copies",
    "similar": "Near-duplicates, which compete for the same messages",
    "confusable": "Described alike, but different inside (`describe` can tell them apart)",
    "unused": f"Unused for {UNUSED_DAYS} days",
    "unused_but_new": f"Unused, though added or changed in the last {UNUSED_DAYS} days",
    "costly": "Costliest descriptions",
    "never": "Can never run here, and already out of the block",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-pager", action="store_true", help="print it all, even where it does not fit the terminal")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    app = App()
    catalog = app.engine.catalog(read_request(Request, caller_keys(args)).caller)
    report = tidy(catalog, app.search)
    if args.json:
        print(json.dumps(to_builtins(report), ensure_ascii=False))
    elif sys.stdout.isatty():
        groups = [
            line for kind, group in groupby(report.advice, lambda each: each.kind) for line in _lines(kind, list(group))
        ]
        page(
            [*groups, *(line for sentence in _summary(report) for line in wrapped(sentence, 0))],
            pager=not args.no_pager,
        )
    else:
        print_table((), [(each.kind, each.name, str(each.saves), each.reason, each.command) for each in report.advice])
        notify(*_summary(report))
    return 0


def _lines(kind: str, group: list[Advice]) -> list[str]:
    saves = sum(each.saves for each in group)
    total = counted(len(group), "skill") + f", {saves:,} characters" * bool(saves)
    lines = [styled(line, BOLD) for line in wrapped(f"{_HEADINGS[kind]}: {total}", 0)]
    for each in group:
        lines += wrapped(f"{each.saves:>7,}  {safe(each.name)}: {safe(each.reason)}", 9)
        lines.append(" " * 9 + styled(safe(each.command), CYAN))
    return [*lines, ""]


def _summary(report: TidyReport) -> list[str]:
    saves = sum(each.saves for each in report.advice)
    size = f"In full, your skills take {report.whole:,} characters, and the budget is {report.budget:,}."
    outcome = (
        f"These commands would save {saves:,}. Nothing was changed." if report.advice else "There is nothing to tidy."
    )
    days = report.counted_days
    so_far = "none has been counted yet" if days is None else f"counting began {counted(days, 'day')} ago"
    waiting = [f"Unused skills are shown after {UNUSED_DAYS} days of counted use; {so_far}."]
    return [f"{size} {outcome}", *waiting * ((days or 0) < UNUSED_DAYS)]
