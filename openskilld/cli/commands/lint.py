import argparse
import json
import os
import sys
from collections import Counter

from openskilld.base.errors import bad_request, nearest
from openskilld.base.places import Places
from openskilld.base.text import counted
from openskilld.cli.output import notify, safe
from openskilld.features.authoring.finding import RULES
from openskilld.features.authoring.lint import lint
from openskilld.features.builtins import load_plugins


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", default=["."], help="a skill, or a folder above skills")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--ignore", metavar="RULES", default="", help="leave out these rules, separated by commas")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    ignored = set(args.ignore.replace(",", " ").split())
    for rule in ignored.difference(RULES):
        raise bad_request(f"There is no rule {rule!r}.{nearest(rule, RULES)} Known: {', '.join(RULES)}.")
    plugins = load_plugins(Places.of_user())  # their installers make recipes runnable
    files = {path: (_as_given(path, top), findings) for top in args.paths for path, findings in lint(top, plugins)}
    rows = [
        {"path": path, **finding._asdict()}
        for path, findings in files.values()
        for finding in findings
        if finding.rule not in ignored
    ]
    counts = Counter(row["severity"] for row in rows)
    if args.json:
        totals = {"files": len(files), "errors": counts["error"], "warnings": counts["warning"]}
        print(json.dumps({"findings": rows, **totals}, ensure_ascii=False))
    else:
        sys.stdout.writelines(safe("{path}:{line}: {severity}: {message} [{rule}]".format(**r)) + "\n" for r in rows)
        sys.stdout.flush()
        found = f"{counted(counts['error'], 'error')} and {counted(counts['warning'], 'warning')}"
        notify(f"{found} in {counted(len(files), 'file')}.")
    return int(bool(rows if args.strict else counts["error"]))


def _as_given(path: str, given: str) -> str:
    return os.path.normpath(f"{given or os.curdir}/{path.removeprefix(os.path.abspath(given))}")
