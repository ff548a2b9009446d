import argparse
import json
import os
import sys
import time

from openskilld.api.app import App
from openskilld.api.request import Request, read_request
from openskilld.base.text import counted, some_of
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import caller_keys, reading_arguments
from openskilld.features.audit.report import AuditedSkill, AuditReport, audit
from openskilld.features.audit.sarif import as_sarif
from openskilld.features.audit.scanners import Scanners

_LIMIT = "These are facts from patterns. They cannot show that a skill is harmless."


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "a skill's name or folder, or a folder above skills; default: every skill"
    parser.add_argument("targets", metavar="NAME-OR-PATH", nargs="*", help=about)
    parser.add_argument("--format", choices=("text", "json", "sarif"), help="default: text")
    parser.add_argument("--sarif", dest="format", action="store_const", const="sarif", help="print SARIF 2.1.0")
    parser.add_argument("--strict", action="store_true", help="exit 1 on any warning or error, a scanner's too")
    parser.add_argument("--rescan", action="store_true", help="run outside scanners again on unchanged skills")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    engine, caller = App().engine, read_request(Request, caller_keys(args)).caller
    scanners = Scanners(engine.places, engine.settings.get(time.monotonic()), args.rescan)
    report = audit(engine, caller, args.targets, scanners)
    if args.format == "sarif":
        print(json.dumps(as_sarif(report, os.getcwd())))
    elif args.json or args.format == "json":
        print(json.dumps(report))
    else:
        _show(report)
    graver = any(each["severity"] != "note" for skill in report["skills"] for each in skill["findings"])
    return int(bool(report["lures"] or (args.strict and (graver or scanners.failures))))


def _show(report: AuditReport) -> None:
    for skill in report["skills"]:
        _show_skill(skill)
    sys.stdout.flush()
    lured = [skill["name"] for skill in report["skills"] if any(each["lure"] for each in skill["findings"])]
    found = f"; {counted(report['lures'], 'lure')} in {some_of(lured, 10)}" if lured else ""
    notify(*report["notices"], f"Read {counted(len(report['skills']), 'skill')}{found}. {_LIMIT}")


def _show_skill(skill: AuditedSkill) -> None:
    print(safe(f"{skill['name']}{' (held)' if skill['held'] else ''}  {skill['path']}"))
    print(f"  {skill['summary']}")
    order = ("error", "warning", "note")
    findings = sorted(skill["findings"], key=lambda each: (order.index(each["severity"]), each["rule"]))
    for each in findings:
        rule = f"{each['scanner']}/{each['rule']}" if each["scanner"] else each["rule"]
        approved = " (approved)" if each["approved"] else ""
        print(safe(f"  {each['severity']:<8}{rule:<18} {each['file']}:{each['line']}  {each['message']}{approved}"))
