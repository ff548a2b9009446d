import argparse

from openskilld.cli.output import notify, print_table
from openskilld.cli.reading import reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.plugins import PluginList


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="show the built-in ones too")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return report(args, "/v1/plugins", lambda reply: _show(reply, args.all))


def _show(reply: PluginList, built_in_too: bool) -> None:
    plugins = [each for each in reply["plugins"] if built_in_too or each["origin"] != "built-in" or each["error"]]
    rows = [(p["name"], p["state"], p["origin"], p["error"] or ", ".join(p["hooks"])) for p in plugins]
    print_table(("name", "state", "from", "hooks or error"), rows)
    if not plugins:
        notify(f"No plugins but the built-in ones (`--all`). Install one, or put a .py file in {reply['folder']}.")
