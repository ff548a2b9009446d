import argparse

from openskilld.cli.output import print_table
from openskilld.cli.reading import reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.commands import CommandList


def arguments(parser: argparse.ArgumentParser) -> None:
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "/v1/commands", _show)


def _show(reply: CommandList) -> None:
    rows = [(f"/{each['name']}", each["argument_hint"], each["description"]) for each in reply["commands"]]
    print_table(("command", "arguments", "description"), rows)
