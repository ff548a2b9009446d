import argparse
import contextlib
import json
import os
import sys

from openskilld.base.text import counted
from openskilld.cli.reading import caller_keys, reading_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    reading_arguments(parser)
    parser.add_argument("--background", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    from openskilld.api.app import App
    from openskilld.api.request import Request, read_request
    from openskilld.features.search.operations import index_everything

    if args.background:
        return _in_the_background()
    app = App()
    catalog = app.engine.catalog(read_request(Request, caller_keys(args)).caller)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bars = Progress(*columns, console=Console(file=sys.stderr), disable=args.json)
    steps: dict[str, TaskID] = {}

    def report(step: str, done: int, total: int | None) -> None:
        if step not in steps:
            steps[step] = bars.add_task(step, total=total)
        bars.update(steps[step], completed=done, total=total)

    try:
        with contextlib.nullcontext() if args.json else bars:
            status = index_everything(app.search, catalog, report)
    finally:
        app.search.stop()
    how = status["reason"] or f"words and meaning ({status['model']})"
    print(json.dumps(status) if args.json else f"{counted(status['skills'], 'skill')} indexed, by {how}.")
    return 0


def _in_the_background() -> int:
    """A daemon embeds for itself once the model is there, and a second copy of the model would only take memory."""
    from openskilld.base.places import Places
    from openskilld.client.wire import Connection, Unreachable
    from openskilld.features.search.fetch import fetch
    from openskilld.features.search.models import chosen_model
    from openskilld.settings.config import load_config

    os.nice(10)
    places = Places.of_user()
    if model := chosen_model(load_config(places).search.model, places.cache):
        fetch(model)
    try:
        Connection(None).close()
    except Unreachable:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "openskilld", "index", "--json"])
    return 0
