import argparse
import sys

from openskilld.cli.output import notify, print_table
from openskilld.cli.reading import reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.search import SearchResult, SearchResults


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="a message or a few words; `-` reads standard input")
    parser.add_argument("--limit", metavar="N", help="the most skills to show; default: 10")
    parser.add_argument("--suggest", action="store_true", help="at most three skills, and only those that clearly fit")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def show(reply: SearchResults) -> None:
        rows = [(each["name"], each["state"], each["path"], _details(each)) for each in reply["results"]]
        print_table(("name", "state", "path", "description"), rows)
        if not rows and not args.suggest:
            notify("No skill matches. `openskilld list` shows them all.")

    query = sys.stdin.buffer.read().decode(errors="replace") if args.text == ["-"] else " ".join(args.text)
    return report(args, "/v1/search", show, query=query, limit=args.limit, suggest=args.suggest)


def _details(result: SearchResult) -> str:
    lacks = "; ".join(filter(None, (result["reason"], result["fix"])))
    return " ".join(filter(None, (lacks and f"[{lacks}]", result["description"], result["note"])))
