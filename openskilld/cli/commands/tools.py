import argparse
import json

from openskilld.api.app import App
from openskilld.base.text import counted, some_of
from openskilld.cli.output import safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.features.install.space import size_text
from openskilld.features.install.upkeep import ToolRow, ToolsReport, tools_report
from openskilld.features.libraries.kept import reading_many


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prune", action="store_true", help="delete what no skill needs")
    parser.add_argument("--json", action="store_true", help="print JSON")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    engine, caller = App().engine, Caller(args.workspace)
    with reading_many(engine.places.state, engine.catalog(caller).winners.values()):
        report = tools_report(engine, caller, args.prune)
    if args.json:
        print(json.dumps(report))
        return 0
    lines = [f"Removed {row['recipe']}" for row in report["pruned"]]
    if args.prune:
        lines.append(f"Freed {size_text(report['freed'])}." if lines or report["freed"] else "Nothing to prune.")
    print("\n".join(map(safe, [*lines, *_table(report)])))
    return 0


def _table(report: ToolsReport) -> list[str]:
    if not (tools := report["tools"]):
        return ["Nothing is installed."]
    cells = [("INSTALLED", "VERSION", "SIZE", "FOR"), *map(_cells, tools)]
    what, version = (max(len(row[column]) for row in cells) for column in (0, 1))
    lines = [f"{row[0]:<{what}}  {row[1]:<{version}}  {row[2]:>8}  {row[3]}" for row in cells]
    budget = f"{size_text(report['unasked_size'])} of the {size_text(report['max_size'])} allowed unasked"
    lines.append(f"{counted(len(tools), 'install')}, {size_text(report['size'])} in all; {budget}.")
    if any(row["private"] and not row["skills"] for row in tools):
        lines.append("To free what no skill needs, run `openskilld tools --prune`.")
    return lines


def _cells(row: ToolRow) -> tuple[str, str, str, str]:
    earlier = f" (was {some_of(row['installed_for'])})" if row["installed_for"] else ""
    size = size_text(row["size"]) if row["private"] else "system"
    return _cut(row["recipe"], 48), _cut(row["version"], 16), size, some_of(row["skills"], 5) or f"no skill{earlier}"


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
