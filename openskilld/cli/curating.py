"""What the commands that change the config share."""

import argparse
import sys
from collections.abc import Callable

from openskilld.cli.output import CYAN, safe, say, styled
from openskilld.cli.reading import workspace_argument

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.engine.caller import Caller
    from openskilld.engine.engine import Engine
    from openskilld.features.curate.scope import Curated, Scope


def scope_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", action="store_true", help="in this repository only; it is stored in your config")
    workspace_argument(parser)


def switch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME-OR-GLOB", nargs="+", help="put a glob in quotes, as in 'pdf*'")
    scope_arguments(parser)


def run_switch(args: argparse.Namespace, command: str) -> int:
    from openskilld.features.curate.choose import switch

    return curate(args, lambda scope: switch(scope, command, args.names), project=args.project)


def own_caller(args: argparse.Namespace) -> Caller:
    from openskilld.api.request import Request, read_request
    from openskilld.client.session import own_environment

    return read_request(Request, own_environment() | {"workspace": args.workspace}).caller


def curate(args: argparse.Namespace, operation: Callable[[Scope], Curated], *, project: bool = False) -> int:
    from openskilld.api.app import App
    from openskilld.features.curate.scope import open_scope

    def in_scope() -> Curated:
        with open_scope(engine, own_caller(args), project=project) as scope:
            return operation(scope)

    engine = App().engine
    return apply(engine, in_scope)


def apply(engine: Engine, change: Callable[[], Curated]) -> int:
    """Prints what changed or, where the config cannot be edited, the lines to add."""
    from openskilld.features.curate.config_file import CannotEdit

    try:
        curated = change()
    except CannotEdit as error:
        print(*map(safe, error.lines.splitlines()), sep="\n")
        sys.stdout.flush()
        raise
    print_curated(curated)
    return 0


def print_curated(curated: Curated) -> None:
    say(curated.done, *curated.notes)
    if curated.undo:
        print(f"To undo: {styled(safe(curated.undo), CYAN)}")
