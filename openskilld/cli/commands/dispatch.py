import argparse
import json

from openskilld.cli.commands.show import print_text
from openskilld.cli.reading import reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.dispatch import Outcome


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help='what the user typed, such as "/review 12"')
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "/v1/dispatch", _show, text=" ".join(args.text))


def _show(outcome: Outcome) -> None:
    print_text(json.dumps(outcome["tool_call"]) if outcome["kind"] == "tool" else outcome["text"])
