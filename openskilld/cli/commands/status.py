import argparse
import json

from openskilld.cli.output import notify, print_fields
from openskilld.cli.reading import caller_keys, reading_arguments
from openskilld.client.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.features.search.report import SearchStatus


def arguments(parser: argparse.ArgumentParser) -> None:
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    session = Session()
    status = session.ask("/v1/status", caller_keys(args))
    if args.json:
        print(json.dumps(status, ensure_ascii=False))
    else:
        fields = {key.replace("_", " ").capitalize(): _plain(value) for key, value in status.items()}
        # A daemon of an earlier release has no `search`.
        print_fields([*(fields | {"Search": _search(status["search"]) if "search" in status else []}).items()])
    if session.unreachable:
        notify(f"Cannot reach the daemon: {session.unreachable}. Run `openskilld serve`, or `openskilld doctor`.")
    return 1 if session.unreachable else 0


def _search(search: SearchStatus) -> list[str]:
    head: str = search["state"]
    if search["model"]:
        head += f", {search['embedded']:,} of {search['skills']:,} skills embedded with {search['model']}"
    return [head, search["reason"] or "", f"Fix: {search['fix']}" if search["fix"] else ""]


def _plain(value: object) -> list[str]:
    if isinstance(value, dict):
        return [", ".join(f"{key} {' '.join(_plain(item))}" for key, item in value.items() if item not in (None, []))]
    if isinstance(value, list):
        return [line for item in value for line in _plain(item)]
    return [{True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)]
