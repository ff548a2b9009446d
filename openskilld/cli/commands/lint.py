import argparse
import json
import os
import sys
from collections import Counter

from openskilld.base.errors import bad_request, nearest
from openskilld.base.places import Places
from openskilld.base.text import counted
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.features.audit.targets import is_path
from openskilld.features.authoring.lint import RULES, lint
from openskilld.features.builtins import load_plugins


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "a skill's name, file or folder, or a folder above skills"
    parser.add_argument("paths", metavar="NAME-OR-PATH", nargs="*", default=["."], help=about)
    workspace_argument(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--ignore", metavar="RULES", default="", help="leave out these rules, separated by commas")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    ignored = set(args.ignore.replace(",", " ").split())
    for rule in ignored.difference(RULES):
        raise bad_request(f"There is no rule {rule!r}.{nearest(rule, RULES)} Known: {', '.join(RULES)}.")
    plugins = load_plugins(Places.of_user())  # their installers make recipes runnable
    tops = [given if is_path(given) else _path_of(given, args.workspace) for given in args.paths]
    files = {path: (_as_given(path, top), findings) for top in tops for path, findings in lint(top, plugins)}
    rows = [
        {"path": path, **{key: getattr(finding, key) for key in ("line", "severity", "rule", "message")}}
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


def _path_of(name: str, workspace: str) -> str:
    """With no such skill, the name is reported as a path that is not there."""
    from openskilld.api.app import App
    from openskilld.engine.caller import Caller

    verdict = App().engine.catalog(Caller(workspace)).lookup(name)
    return verdict.file.path if verdict else name
